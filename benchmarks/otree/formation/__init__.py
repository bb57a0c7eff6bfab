"""The platoon-formation task on an oTree live page: grade, store a row, send the next cues."""

import random

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, ExtraModel, Page, models

CUES = {
    "light": ["daylight", "twilight"],
    "height": ["flat", "hilly"],
    "vegetation": ["scrub", "dense"],
    "direction": ["front", "side"],
    "likelihood": ["possible", "likely"],
}


class C(BaseConstants):
    NAME_IN_URL = "formation"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    scenario = models.StringField(initial="daylight flat scrub front possible")


class Trial(ExtraModel):
    player = models.Link(Player)
    trial = models.IntegerField()
    scenario = models.StringField()
    response = models.StringField()
    correct = models.BooleanField()
    rt_ms = models.FloatField()


def creating_session(subsession):
    # A live method looks up its whole group on every message, so groups of one are quickest.
    subsession.set_group_matrix([[player] for player in subsession.get_players()])


def best(levels):
    if {"twilight", "possible"} <= levels:
        return "file"
    return "vee" if {"front", "likely"} <= levels else "column"


class Train(Page):
    @staticmethod
    def live_method(player, sent):
        correct = sent["response"] == best(set(player.scenario.split()))
        Trial.create(player=player, scenario=player.scenario, correct=correct, **sent)
        cues = {cue: random.choice(levels) for cue, levels in CUES.items()}
        player.scenario = " ".join(cues.values())
        return {player.id_in_group: {"correct": correct, "trial": sent["trial"] + 1, "cues": cues}}


page_sequence = [Train]
