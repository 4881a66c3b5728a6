"""Guessing passwords, leaving a login unused, and changing it while another tab is busy."""

from copy import deepcopy
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.sessions.models import Session as Login
from django.db.models import F
from django.http import HttpResponse
from django.test import Client
from django.urls import reverse

from sage_web.accounts.access import TEAM_KEY
from sage_web.accounts.forms import AccountForm
from sage_web.accounts.idling import RENEWED_KEY, renew_login
from sage_web.accounts.models import User
from sage_web.signin.cookie import LoginCookieMiddleware
from tests.conftest import PASSWORD

PAGE = {"Accept": "text/html"}


def sign_in(client, member, password=PASSWORD, address="192.0.2.1"):
    form = {"username": member.user.username, "password": password}
    return client.post(reverse("accounts:login"), form, REMOTE_ADDR=address)


def test_five_wrong_passwords_shut_one_account_at_one_address_for_a_while(
    client, counselor, expert
):
    assert [sign_in(client, counselor, "guess").status_code for _ in range(5)] == [200] * 4 + [429]
    assert "quarter of an hour" in sign_in(client, counselor).text
    assert "guess" not in str(list(AccessAttempt.objects.values()))
    assert sign_in(client, expert).status_code == 302
    assert sign_in(client, counselor, address="192.0.2.2").status_code == 302
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=16))
    assert sign_in(client, counselor).status_code == 302


@pytest.mark.parametrize(
    ("method", "route", "headers", "stays"),
    [
        ("get", "home", PAGE, True),
        ("post", "accounts:presence", {}, True),
        ("get", "accounts:presence", {}, False),
        ("get", "counseling:alert_count", {"HX-Request": "true"}, False),
    ],
)
def test_use_keeps_a_login_and_polling_does_not(client, supervisor, method, route, headers, stays):
    def wait(minutes):
        Login.objects.update(expire_date=F("expire_date") - timedelta(minutes=minutes))

    sign_in(client, supervisor)
    wait(20)
    assert getattr(client, method)(reverse(route), headers=headers).status_code == 200
    wait(20)
    assert (client.get(reverse("home"), headers=PAGE).status_code == 200) is stays


@pytest.mark.parametrize("is_replaced_first", [True, False])
def test_a_late_answer_to_another_tab_leaves_a_new_login_alone(
    client, counselor, expert, is_replaced_first
):
    sign_in(client, counselor)
    other_tab = Client()
    other_tab.cookies = deepcopy(client.cookies)
    if is_replaced_first:
        sign_in(client, expert)
    late = other_tab.get(reverse("home"), headers=PAGE, follow=True)
    if not is_replaced_first:
        sign_in(client, expert)
    token = client.cookies["csrftoken"].value
    client.cookies.update(late.cookies)
    assert client.cookies["csrftoken"].value == token
    assert client.get(reverse("accounts:presence")).text == str(expert.user.pk)


def test_a_slow_save_neither_fails_nor_undoes_what_another_tab_did_to_the_login(
    client, rf, counselor
):
    def save_during(change):
        sign_in(client, counselor)
        login = client.session
        login.pop(RENEWED_KEY, None)
        login.save()
        request = rf.post("/")
        request.COOKIES, request.user = {"sessionid": login.session_key}, counselor.user
        view = renew_login(lambda _: [change(login), HttpResponse()][-1])
        return LoginCookieMiddleware(view)(request).status_code

    assert save_during(lambda login: [login.update({TEAM_KEY: "other"}), login.save()]) == 200
    assert client.session[TEAM_KEY] == "other"
    assert save_during(lambda login: login.delete()) == 200
    assert not Login.objects.exists()


def test_the_cookie_of_a_login_that_was_signed_out_opens_nothing(client, counselor):
    sign_in(client, counselor)
    cookies = deepcopy(client.cookies)
    client.post(reverse("accounts:logout"))
    client.cookies = cookies
    assert client.get(reverse("home"), headers=PAGE).status_code == 302
    assert not Login.objects.exists()


def attempt(client, username, password=PASSWORD):
    return client.post(reverse("accounts:login"), {"username": username, "password": password})


def test_a_name_is_one_name_in_any_case_for_signing_in_and_for_the_lockout(client, db):
    User.objects.create_user("Rita.Émile@Lab.org", password=PASSWORD)
    assert attempt(client, "rita.émile@lab.org").status_code == 302
    assert attempt(client, "ritaXémile@lab.org").status_code == 200
    for name in ("Rita.Émile@Lab.org", "Nobody@Lab.org"):
        spellings = [name, name.lower(), name.upper(), name.swapcase(), name.title()]
        assert [attempt(client, s, "guess").status_code for s in spellings] == [200] * 4 + [429]
    assert attempt(client, "RITA.Émile@lab.org").status_code == 429


def test_older_accounts_that_differ_by_case_stay_apart_and_no_more_are_made(client, db):
    users = [
        User.objects.create_user(name, password=f"{name} knows") for name in ("Émile", "émile")
    ]
    for user, other in (users, users[::-1]):
        assert attempt(client, user.username, f"{other} knows").status_code == 200
        attempt(client, user.username, f"{user} knows")
        assert client.session["_auth_user_id"] == str(user.pk)
    new = {"name": "New", "username": "ÉMILE", "password1": PASSWORD, "password2": PASSWORD}
    assert "already exists" in AccountForm(new).errors["username"][0]
