"""The installation's own housekeeping."""

from django.contrib.sessions.backends.db import SessionStore

from sage_web.jobs.kinds import housekeeping
from sage_web.jobs.runner import forget_delivered
from sage_web.leftovers import erase_leftovers
from sage_web.once import forget_old_forms

housekeeping(SessionStore.clear_expired)
housekeeping(forget_old_forms)
housekeeping(forget_delivered)
housekeeping(erase_leftovers)
