"""An oTree project with one app, for benchmarks/server.py to measure."""

SESSION_CONFIGS = [{"name": "formation", "app_sequence": ["formation"], "num_demo_participants": 1}]
SESSION_CONFIG_DEFAULTS = {"real_world_currency_per_point": 1, "participation_fee": 0}
LANGUAGE_CODE = "en"
SECRET_KEY = "benchmark"
