"""The filter that shows a bot's Markdown."""

from django import template

from counseling.markdown import to_html

register = template.Library()
register.filter("markdown", to_html)
