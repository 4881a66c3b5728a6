"""Routes of recordings."""

from django.urls import path

from review.recordings import views

urlpatterns = [
    path("recordings/", views.begin, name="recording_begin"),
    path("recordings/new/", views.record, name="record"),
    path("recordings/<uuid:recording_id>/", views.piece, name="recording_piece"),
    path("recordings/<uuid:recording_id>/finish/", views.finish, name="recording_finish"),
    path("recordings/<uuid:recording_id>/erase/", views.erase, name="recording_erase"),
    path("sessions/import/<uuid:upload_id>/recording/", views.uploaded, name="import_recording"),
    path("sessions/<uuid:session_id>/recording/", views.recording, name="recording"),
    path("sessions/<uuid:session_id>/recording/details/", views.details, name="recording_details"),
    path("team/recordings/", views.retention, name="retention"),
]
