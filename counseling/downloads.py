"""Fetches the models in the background, so that review works while they arrive."""

import threading
from concurrent.futures import Future, wait

from django.conf import settings

from counseling.backends import local_chat_models, model_errors_shown, models_in_use
from counseling.language import hub
from counseling.language.local.model import LocalModel
from sage_web.jobs.actions import start_job
from sage_web.jobs.kinds import Progress, Steps, job_kind
from sage_web.jobs.models import Job, Queue


def missing_models() -> list[str]:
    return [name for name in models_in_use() if hub.local_path(name) is None]


@job_kind("download", Queue.LONG)
def download_models(job: Job) -> Steps:
    with model_errors_shown():
        sizes = {name: hub.download_size(name) for name in missing_models()}
        total, finished = sum(sizes.values()), 0
        for name, size in sizes.items():
            download = _start_download(name)
            while wait([download], timeout=1).not_done:
                done = finished + min(hub.bytes_on_disk(name), size)
                yield Progress(done, total, f"{name}, {done / 1e9:.1f} of {total / 1e9:.1f} GB")
            download.result()
            finished += size
            if name in local_chat_models():
                conversion = LocalModel(name, settings.SAGE_PRECISION).convert()
                while wait([conversion], timeout=1).not_done:
                    yield Progress(finished, total, f"{name}, preparing it for this processor")
                conversion.result()


def _start_download(name: str) -> Future[object]:
    """Starts a download in a daemon thread, as it cannot be stopped and must not delay an exit."""
    download: Future[object] = Future()

    def fetch() -> None:
        try:
            download.set_result(hub.model_path(name))
        except hub.ModelError as error:
            download.set_exception(error)

    threading.Thread(target=fetch, daemon=True).start()
    return download


def ensure_models() -> None:
    """Forgets earlier downloads at start-up, and starts one if anything is missing."""
    Job.objects.filter(kind=download_models.name).delete()
    if missing_models():
        start_job(download_models, actor=None, label="Downloading the models")


def current_download() -> Job | None:
    return Job.objects.filter(kind=download_models.name).exclude(state=Job.State.DONE).first()
