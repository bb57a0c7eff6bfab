"""Who is in a class: letting people in, and sharing out the orders of conditions."""

import secrets
import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from cuewise.log.text import key
from cuewise.server.classes import MOST_PEOPLE, Class
from cuewise.server.guard import RefusalError, digest, new_code
from cuewise.server.schema import classes, events, participants, runs

HOUR = 3600
AWAY = 72 * HOUR
"""How long a pause may last, a weekend included, before the run's place is given again."""
Person = sa.Row[Any]


def roster(connection: sa.Connection, class_id: int) -> Sequence[Person]:
    """List a class's people, with their run's last event and the time they were last `active`."""
    earlier = events.alias()
    of_run = earlier.c.run_id == participants.c.run_id
    last = sa.select(sa.func.max(earlier.c.number)).where(of_run).scalar_subquery()
    own = sa.select(earlier.c.time).where(of_run, earlier.c.participant_id == participants.c.id)
    active = own.order_by(earlier.c.number.desc()).limit(1).scalar_subquery()
    query = (
        sa.select(
            participants.c["id", "run_id", "name", "recruit_id", "joined", "consented"],
            runs.c.order_number,
            events.c["number", "done", "planned", "finished"],
            sa.func.coalesce(active, participants.c.joined).label("active"),
        )
        .join(runs, runs.c.id == participants.c.run_id)
        .outerjoin(events, (events.c.run_id == runs.c.id) & (events.c.number == last))
        .where(participants.c.class_id == class_id)
    )
    return connection.execute(query.order_by(participants.c.id)).all()


def find(connection: sa.Connection, class_id: int, name: str) -> Person | None:
    """Find someone by the name or recruiting id that they give."""
    which = participants.c.class_id == class_id, participants.c.known_as == key(name)
    return connection.execute(participants.select().where(*which)).first()


def state(connection: sa.Connection, group: Class) -> str:
    """Say whether a class is `open`, `full` or `closed`."""
    if connection.scalar(sa.select(classes.c.closed).where(classes.c.id == group.id)) is not False:
        return "closed"
    joined = connection.scalar(sa.select(sa.func.count()).where(runs.c.class_id == group.id)) or 0
    cap = group.terms.cap or MOST_PEOPLE
    if joined >= MOST_PEOPLE or (joined >= cap and len(_placed(connection, group)) >= cap):
        return "full"
    return "open"


def admit(
    connection: sa.Connection, group: Class, name: str, attempt: str | None, consent: bool
) -> tuple[int, int, str]:
    """Store a new person and their run. Gives the run's id, the person's, and the personal code."""
    # Writing to the class's row makes every worker's joins take turns.
    connection.execute(classes.update().where(classes.c.id == group.id).values(code=group.code))
    now, attempt = time.time(), attempt and digest(attempt)
    if known := find(connection, group.id, name):
        if not attempt or attempt != known.attempt or now > known.joined + HOUR:
            message = "That name has a run already. Return with its personal code, or use another."
            raise RefusalError(409, "name_taken", message)
        return known.run_id, known.id, reset_code(connection, group, known.id, attempt)
    if (found := state(connection, group)) != "open":
        raise RefusalError(403, found, f"The class is {found}.")
    if group.task.consent and not consent:
        raise RefusalError(403, "consent_needed", 'This task needs consent: send "consent": true.')
    run = {"seed": secrets.randbits(62), "order_number": _next_order(connection, group)}
    added = connection.execute(runs.insert().returning(runs.c.id), {"class_id": group.id, **run})
    run_id, code, online = added.scalar_one(), new_code(), bool(group.terms.id_parameter)
    person = {
        "class_id": group.id,
        "run_id": run_id,
        "name": f"p{secrets.token_hex(6)}" if online else name,
        "known_as": key(name),
        "recruit_id": name if online else None,
        "personal_code": code_digest(group, code),
        "attempt": attempt,
        "joined": now,
        "consented": now if group.task.consent else None,
        "consent": group.task.consent or None,
    }
    added = connection.execute(participants.insert().returning(participants.c.id), person)
    return run_id, added.scalar_one(), code


def reset_code(
    connection: sa.Connection, group: Class, participant: int, attempt: str | None = None
) -> str:
    """Give someone a new personal code."""
    code = new_code()
    change = participants.update().values(personal_code=code_digest(group, code), attempt=attempt)
    connection.execute(change.where(participants.c.id == participant))
    return code


def code_digest(group: Class, code: str) -> str:
    """Give the stored form of a personal code, however it was spaced or cased."""
    return digest(group.uid + "".join(filter(str.isalnum, code.upper())))


def _placed(connection: sa.Connection, group: Class) -> list[Person]:
    """List those who hold a place: everyone but the drop-outs."""
    now = time.time()
    return [
        person
        for person in roster(connection, group.id)
        if person.finished or now - person.active < (AWAY if person.done else 18 * HOUR)
    ]


def _next_order(connection: sa.Connection, group: Class) -> int:
    """Choose the order with the fewest people; of several, the one with the fewest sure of it."""
    if len(group.task.orders) == 1:
        return 0
    placed, lately = _placed(connection, group), time.time() - HOUR / 4
    held = Counter(person.order_number for person in placed)
    sure = Counter(each.order_number for each in placed if each.finished or each.active > lately)
    return min(range(len(group.task.orders)), key=lambda order: (held[order], sure[order]))
