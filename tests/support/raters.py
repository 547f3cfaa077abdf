"""Raters and the owner, calling the app in this process."""


class Caller:
    """Someone with a link, calling the app in this process."""

    def __init__(self, app, token):
        self.client = app.test_client()
        self.client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"

    def next(self):
        return (self.client.get("/api/next").json["pair"] or {}).get("id")

    def put(self, pair, score):
        return self.client.put(f"/api/ratings/{pair}", json={"score": score})

    def rate_all(self, score=3):
        """The pairs that they were given, in order."""
        given, pair = [], self.client.get("/api/next").json["pair"]
        while pair:
            given.append(pair["id"])
            answer = self.put(pair["id"], score(pair) if callable(score) else score)
            assert answer.status_code == 200
            pair = answer.json["pair"]
        return given


def callers(project, *names):
    invitations = project.invite(*names)
    app = project.app()
    return [Caller(app, invitation.token) for invitation in invitations]


def owner_of(project):
    return Caller(project.app(), project.owner_link().token).client
