"""The routes of studies. A rater's addresses hold only the random ids of their own rows."""

from django.urls import include, path

from review.studies.views import (
    adjudicating,
    drafting,
    listening,
    rating,
    results,
    running,
    validity,
)

LEAD_ROUTES = [
    path("", running.overview, name="study"),
    path("sessions/", drafting.sessions, name="study_sessions"),
    path("raters/", drafting.raters, name="study_raters"),
    path("settings/", drafting.settings, name="study_settings"),
    path("parts/new/", drafting.part, name="study_part"),
    path("parts/<uuid:part_id>/", drafting.part, name="study_part"),
    path("parts/<uuid:part_id>/preview/", drafting.preview, name="study_preview"),
    path("open/", drafting.open_study, name="study_open"),
    path("raters/<uuid:rater_id>/", running.replace, name="study_replace"),
    path("lock/", running.lock, name="study_lock"),
    path("delete/", running.delete, name="study_delete"),
    path("results/", results.results, name="study_results"),
    path("validity/", validity.validity, name="study_validity"),
    path("judge/", validity.judge, name="study_judge"),
    path("report/", results.report, name="study_report"),
    path("disagreements/", adjudicating.disputed, name="study_disagreements"),
    path("parts/<uuid:part_id>/answers/", results.answers, name="study_answers"),
    path("parts/<uuid:part_id>/items/<int:number>/", adjudicating.item, name="study_item"),
    path("parts/<uuid:part_id>/items/<int:number>/draft/", adjudicating.save, name="study_decide"),
    path("export/<slug:format>/", results.download, name="study_export"),
]

urlpatterns = [
    path("studies/", running.studies, name="studies"),
    path("studies/new/", drafting.new, name="study_new"),
    path("studies/import/", running.restore, name="study_import"),
    path("studies/import/ratings/", running.collect, name="study_collect"),
    path("studies/<uuid:study_id>/", include(LEAD_ROUTES)),
    path("studies/mine/<uuid:rater_id>/", rating.queue, name="queue"),
    path("studies/mine/<uuid:rater_id>/next/", rating.resume, name="resume"),
    path("studies/rate/<uuid:assignment_id>/", rating.rate, name="rate"),
    path("studies/rate/<uuid:assignment_id>/previous/", rating.previous, name="rate_previous"),
    path("studies/rate/<uuid:assignment_id>/draft/", rating.save, name="rate_draft"),
    path("studies/rate/<uuid:assignment_id>/sound/<int:side>/", listening.sound, name="rate_sound"),
]
