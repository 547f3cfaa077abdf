"""Who is asking, and whether they may. Every request passes here, and a route's blueprint names its role.

A barrier keeps a known rater from work: a consent text that they have not accepted, or having stopped. Work in hand is
never lost to one. An answer is stored if some consent covers it, and otherwise it waits on the rater's device until
they accept the text.
"""

import hmac
import threading
import time
from collections import Counter
from typing import NoReturn
from urllib.parse import urlsplit

from flask import abort, g, jsonify, make_response, request
from flask.typing import ResponseReturnValue
from werkzeug import Response

from paraloom_annotate.assignment.eligibility import state_of
from paraloom_annotate.assignment.standing import Origin, revision_at
from paraloom_annotate.raters.invitations import Visitor, hashed, sender_with, visitor_with
from paraloom_annotate.study.consent import consent_of
from paraloom_annotate.web.campaign import campaign, go_to, translation
from paraloom_annotate.web.forms import allow_upload, stamp_sent
from paraloom_core import limits
from paraloom_core.store.participants import GONE, WITHDRAWN
from paraloom_core.store.queries import Row
from paraloom_core.text.normalizing import clean_line

_OPEN = {"static", "follow_link", "joining.page", "joining.sign_up"}
# These check the link and the barrier in the transaction that stores the answer, which spares each rating another.
_CHECK_THEMSELVES = {"api.rate", "api.skip", "api.flag", "api.next_pair"}
_SHOW_THE_BARRIER = {"pages.home", "pages.service_worker"}
_A_MINUTE = 60
_A_YEAR = 365 * 24 * 3600

CONSENT = "consent"
_NOBODY = "nobody"


class Gate:
    """Lets visitors in, and limits the wrong tokens and the sign-ups that one address may try in a minute.

    It never shuts out a token that it has seen to be good.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._good: dict[str, Visitor] = {}
        self._wrong: dict[str, set[str]] = {}
        self._sign_ups: Counter[str] = Counter()
        self._since = time.monotonic()

    def visitor_for(self, token: str) -> Visitor | None:
        """Find the holder of a token. Answers 429 to an address that has tried too many wrong ones."""
        key = hashed(token)
        if key in self._good and request.endpoint in _CHECK_THEMSELVES:
            return self._good[key]
        address = _client_address()
        with self._lock:
            self._forget_last_minute()
            if key not in self._good and len(self._wrong.get(address, ())) >= limits.FAILED_LOGINS_A_MINUTE:
                abort(429, "too_many_tries", retry_after=_A_MINUTE)
        visitor = visitor_with(campaign().store, token)
        with self._lock:
            if visitor:
                self._good[key] = visitor
            else:
                self._wrong.setdefault(address, set()).add(key)
        return visitor

    def count_sign_up(self) -> None:
        """Answer 429 to an address that has tried to sign up too often."""
        address = _client_address()
        with self._lock:
            self._forget_last_minute()
            self._sign_ups[address] += 1
            if self._sign_ups[address] > limits.SIGN_UPS_A_MINUTE:
                abort(429, "join_too_many", retry_after=_A_MINUTE)

    def _forget_last_minute(self) -> None:
        if time.monotonic() - self._since > _A_MINUTE:
            self._wrong, self._sign_ups, self._since = {}, Counter(), time.monotonic()

    def check_request(self) -> ResponseReturnValue | None:
        """Turn away a request with no good link, one that another site may have forged, and a rater with a barrier.

        It runs before every route, so that a new one is covered too.
        """
        endpoint = request.endpoint
        if endpoint is None or endpoint in _OPEN:
            return None
        self.check_link()
        allow_upload()
        if request.method not in ("GET", "HEAD", "OPTIONS") and not _bearer() and _may_be_forged():
            abort(403, "stale_page")
        return None if endpoint in _CHECK_THEMSELVES or endpoint in _SHOW_THE_BARRIER else _turn_away_if_barred()

    def check_link(self) -> None:
        """Find the visitor and check their role.

        It reads only headers, so the server can ask before it takes in a body.
        """
        for_owner = request.blueprint not in ("pages", "api", "writing", "study")
        # The other role's cookie only serves to answer 403 in place of 401.
        token = _bearer() or request.cookies.get(_cookie(for_owner)) or request.cookies.get(_cookie(not for_owner))
        visitor = self.visitor_for(token) if token else None
        # People share browsers, so a page says whom it is for. It must not act as the next person.
        meant = None if for_owner else request.headers.get("X-Rater") or request.args.get("for")
        if meant and not (visitor and visitor.identity == meant) and _admit_delivery(meant):
            return
        if not token or visitor is None:
            abort(401, "no_link")
        if (visitor.rater is None) != for_owner:
            abort(403, "not_allowed")
        if meant and meant != visitor.identity:
            abort(401, "other_rater")
        admit(visitor, token)


def admit(visitor: Visitor, token: str) -> None:
    """Make this the visitor of the request."""
    g.visitor, g.token, g.token_hash = visitor, token, hashed(token)


def _admit_delivery(identity: str) -> bool:
    """Admit an answer that a rater left unsent in a browser where they are no longer signed in, if this is one."""
    key = request.headers.get("X-Delivery-Key")
    if not key or request.method not in ("PUT", "DELETE"):
        return False
    if sender := sender_with(campaign().store, clean_line(identity), key):
        g.visitor, g.token_hash = sender
    return sender is not None


def barrier_of_browser() -> str | None:
    """The barrier of a rater who is not signed in here: their answer is stored, but they are given no work."""
    return None if "token" in g else "signed out"


def sign_in(response: Response, visitor: Visitor, token: str) -> None:
    """Leave the visitor's token in a cookie. The owner has one of their own, and so can rate in the same browser."""
    set_cookie(response, _cookie(visitor.rater is None), token)
    if visitor.identity:
        _tell_pages(response, visitor.identity)


def sign_out(response: Response) -> None:
    set_cookie(response, _cookie(for_owner=False), "", seconds=0)
    _tell_pages(response, _NOBODY)


def _tell_pages(response: Response, identity: str) -> None:
    """Say who is signed in, in a cookie that old tabs and pages kept for offline use can read."""
    set_cookie(response, f"{campaign().cookie}-rater", identity, is_secret=False)


def set_cookie(response: Response, name: str, value: str, seconds: int = _A_YEAR, is_secret: bool = True) -> None:
    secure = request.is_secure or request.headers.get("X-Forwarded-Proto") == "https"
    path = request.headers.get("X-Forwarded-Prefix") or request.script_root or "/"
    response.set_cookie(name, value, max_age=seconds, path=path, httponly=is_secret, samesite="Lax", secure=secure)


def form_token() -> str:
    """A proof for the visitor's forms in this project, which another site cannot work out."""
    return hmac.new(g.token.encode(errors="replace"), f"form {campaign().cookie}".encode(), "sha256").hexdigest()


def _bearer() -> str | None:
    return request.authorization.token if request.authorization else None


def _cookie(for_owner: bool) -> str:
    return campaign().cookie + ("-owner" if for_owner else "")


def _may_be_forged() -> bool:
    """Whether another site may have made the browser send this.

    Any site can make a browser POST, so that needs our token. PUT and DELETE need CORS, which we never allow.
    """
    if request.method == "POST":
        sent = request.headers.get("X-Form-Token") or request.form.get("form_token", "")
        return not hmac.compare_digest(sent.encode(errors="replace"), form_token().encode())
    if site := request.headers.get("Sec-Fetch-Site"):
        return site != "same-origin"
    ours = (request.host, request.headers.get("X-Forwarded-Host"), urlsplit(campaign().settings.rating.public_url)[1])
    return "Origin" in request.headers and (request.headers["Origin"].partition("://")[2] or "null") not in ours


def _client_address() -> str:
    """The visitor's address. Only a proxy on this computer is believed, and only the address that it added itself."""
    address = request.remote_addr or ""
    if address in ("127.0.0.1", "::1"):
        return request.headers.get("X-Forwarded-For", address).rpartition(",")[2].strip()
    return address


def barrier_of(rater: Row) -> str | None:
    """What keeps the rater from work, if anything: CONSENT, or a value of `raters.stopped`."""
    if rater.stopped:
        return str(rater.stopped)
    consent = consent_of(campaign().workspace)
    return CONSENT if consent and consent.key != rater.consent else None


def checked_barrier(rater: Row) -> str | None:
    """Return the rater's barrier, or refuse the request if nothing of it may be stored or shown."""
    if not (barrier := barrier_of(rater)):
        return None
    if barrier in GONE and not (barrier == WITHDRAWN and _may_be_from_before(rater.stopped_at)):
        _refuse(barrier, "withdrawn")
    if rater.consent is None and consent_of(campaign().workspace):
        _refuse(barrier, "consent_due")
    return barrier


def _turn_away_if_barred() -> ResponseReturnValue | None:
    if request.blueprint not in ("pages", "api", "writing"):
        return None
    with campaign().store.reading() as connection:
        rater = state_of(connection, g.visitor.rater)
    if "/api/" not in request.path:
        return go_to("") if barrier_of(rater) else None
    checked_barrier(rater)
    return None


def _may_be_from_before(moment: float) -> bool:
    """Whether the request brings an answer that may have been given before this Unix time."""
    stamp = None if request.method == "GET" else stamp_sent()
    earliest = stamp.earliest if isinstance(stamp, Origin) else stamp
    return earliest is not None and earliest < revision_at(moment)


def _refuse(barrier: str, message: str) -> NoReturn:
    abort(make_response(jsonify(error=translation()(message), stopped=barrier), 403))
