"""Tells the counseling app, which cannot import this one, what review does to a session."""

from django.apps import AppConfig


class ReviewConfig(AppConfig):
    name = "review"

    def ready(self) -> None:
        from counseling.models.sessions import HIDDEN_FROM, OPENED_TO
        from counseling.records.deleting import AFTER_DELETION, DEPENDENT_WORK, ON_DELETION
        from review.cases.filing import drop_emptied_case
        from review.dependent_work import (
            confirmed_risks,
            feedback_on,
            in_study_run_by,
            recount_assignments,
            studies_of,
        )
        from review.recordings.erasing import remove_files
        from review.studies.blinding import hidden_sessions
        from review.suggesting.actions import retire_coders
        from review.terms.dependent_work import evaluations_citing, in_term_directed_by
        from review.terms.tallying import recount_therapist_of

        OPENED_TO.extend([in_study_run_by, in_term_directed_by])
        HIDDEN_FROM.append(hidden_sessions)
        DEPENDENT_WORK.extend([studies_of, feedback_on, confirmed_risks, evaluations_citing])
        ON_DELETION.extend(
            [recount_assignments, recount_therapist_of, drop_emptied_case, retire_coders]
        )
        AFTER_DELETION.append(remove_files)
