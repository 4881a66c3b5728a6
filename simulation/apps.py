"""Tells the counseling app, which cannot import this one, about practice and experiments."""

from django.apps import AppConfig


class SimulationConfig(AppConfig):
    name = "simulation"

    def ready(self) -> None:
        from counseling.chat.partners import PARTNERS
        from counseling.models.sessions import REAL_CLIENTS
        from counseling.records.deleting import DEPENDENT_WORK
        from simulation.dependent_work import practice_of, runs_of
        from simulation.practice.partner import NAME, PARTNER
        from simulation.roster import has_real_record

        PARTNERS[NAME] = PARTNER
        DEPENDENT_WORK.extend([runs_of, practice_of])
        REAL_CLIENTS.append(has_real_record)
