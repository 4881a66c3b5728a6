"""Says how a policy did, on a page that names it."""

from django import template

from counseling.policies import verdict_on

register = template.Library()
register.filter(verdict_on)
