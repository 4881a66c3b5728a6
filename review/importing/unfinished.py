"""A member's uploads that are not yet imported, and what each is waiting for."""

import datetime
from dataclasses import dataclass

from review.importing import drafts
from review.importing.drafts import Sound
from review.models.imports import Upload
from review.models.recordings import Recording
from sage_web.accounts.models import Membership


@dataclass(frozen=True)
class Unfinished:
    upload: Upload
    sound: Sound | None
    recordings: list[Recording]

    @classmethod
    def of(cls, upload: Upload) -> "Unfinished":
        recordings = list(upload.recordings.all())
        try:
            return cls(upload, drafts.load(upload).sound if recordings else None, recordings)
        except FileNotFoundError:  # it is being erased just now
            return cls(upload, None, [])

    @property
    def name(self) -> str:
        return ", ".join(track.name for track in self.sound.tracks) if self.sound else ""

    @property
    def open_ended(self) -> Recording | None:
        """A browser's recording that has not been stopped."""
        is_receiving = self.upload.step == Upload.Step.RECEIVING
        return next((r for r in self.recordings if is_receiving and r.final_size is None), None)

    @property
    def percent_sent(self) -> int:
        total = sum(recording.final_size or 0 for recording in self.recordings)
        return 100 * sum(recording.size for recording in self.recordings) // (total or 1)

    @property
    def erase_on(self) -> datetime.date | None:
        """The day on which it is erased, or None where it goes a day after its last change."""
        if self.upload.step == Upload.Step.RECEIVING and not self.open_ended:
            return None
        return min((recording.erase_on for recording in self.recordings), default=None)

    @property
    def state(self) -> str:
        job = self.upload.job
        if self.upload.step == Upload.Step.RECEIVING:
            return "Not stopped" if self.open_ended else f"{self.percent_sent}% sent"
        if self.upload.step == Upload.Step.PREVIEW:
            return "Ready to check"
        return job.label if job and job.is_unfinished else "Stopped"


def unfinished_uploads(member: Membership) -> list[Unfinished]:
    uploads = member.uploads.exclude(step=Upload.Step.DONE).select_related("job")
    return [Unfinished.of(upload) for upload in uploads.prefetch_related("recordings")]
