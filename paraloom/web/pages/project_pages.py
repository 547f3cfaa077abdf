"""The pages on the project as a whole: its backups, and each job's progress, summary and files."""

from flask import Blueprint, abort, jsonify, render_template, request, send_file
from flask.typing import ResponseReturnValue

from paraloom.backups.copying import backups_of
from paraloom.job_records import Job
from paraloom.web import tasks
from paraloom.web.view_helpers import asked_page, jobs, show_job, start_job, workspace
from paraloom_annotate.web.campaign import go_to

blueprint = Blueprint("project", __name__)


@blueprint.get("/backups")
def backups_page() -> str:
    made = backups_of(workspace().folder)
    return render_template("project/backups.html", made=made, job=jobs().latest(tasks.back_up))


@blueprint.post("/backups")
def back_up() -> ResponseReturnValue:
    if "name" in request.form:
        return show_job(tasks.pack_backup, name=request.form["name"])
    start_job(tasks.back_up)
    return go_to("owner/backups")


@blueprint.get("/backups/restore")
def ask_before_restoring() -> str:
    backup = tasks.backup_named(workspace().folder, request.args.get("name", ""))
    return render_template("project/restoring.html", backup=backup, here="owner/backups")


@blueprint.post("/backups/restore")
def restore() -> ResponseReturnValue:
    drop = request.form.get("later") == "drop"
    return show_job(tasks.restore, name=request.form.get("name", ""), drop_later_ratings=drop)


@blueprint.get("/jobs")
def jobs_page() -> str:
    return render_template("project/jobs.html", page=asked_page(list(jobs().all())))


@blueprint.get("/jobs/<int:number>")
def job_page(number: int) -> str:
    job = _job(number)
    return render_template("project/job.html", job=job, here=job.order["page"])


@blueprint.get("/api/jobs/<int:number>")
def progress(number: int) -> ResponseReturnValue:
    job = _job(number)
    return jsonify(state=job.state, stopping=job.is_asked_to_stop, **job.progress)


@blueprint.post("/jobs/<int:number>/stop")
def stop(number: int) -> ResponseReturnValue:
    _job(number).stop()
    return go_to(f"owner/jobs/{number}")


@blueprint.post("/jobs/<int:number>/again")
def again(number: int) -> ResponseReturnValue:
    job = _job(number)
    return show_job(tasks.TASKS[job.task], **job.order["options"])


@blueprint.get("/jobs/<int:number>/files/<name>")
def download(number: int, name: str) -> ResponseReturnValue:
    files = {file.name: file for file in _job(number).files}
    return send_file(files.get(name) or abort(404, "This job made no such file."), as_attachment=True)


@blueprint.get("/jobs/<int:number>/plots/<int:index>.svg")
def plot(number: int, index: int) -> ResponseReturnValue:
    if not (file := _job(number).plot(index)).is_file():
        abort(404, "This job made no such plot.")
    response = send_file(file)
    response.headers["Content-Security-Policy"] = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    return response


def _job(number: int) -> Job:
    return jobs().get(number) or abort(404, "There is no such job. Only the newest are kept.")
