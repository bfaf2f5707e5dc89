import io

from dispatcher.services import materials, running
from tests.dispatcher.adaptation import documents


def add(owner, where, content, name="terms.txt", status=201):
    return owner("POST", f"{where}/materials", status, data={"file": (io.BytesIO(content), name)}).json


def names(owner, where):
    return {row["name"] for row in owner("GET", f"{where}/materials").json["materials"]}


def test_a_material_serves_the_project_or_one_recording_until_it_is_deleted(owner, context):
    made = owner.project()
    project = f"/projects/{made['id']}"
    first, second = (f"/recordings/{owner.upload(made, name=name)['id']}" for name in "ab")
    glossary = add(owner, project, b"Viterbi; Andrey Markov")
    assert (glossary["state"], glossary["words"]) == ("ready", 3)
    assert owner("GET", f"/materials/{glossary['id']}/text").text == "Viterbi\nAndrey Markov\n"
    add(owner, first, documents.slides(), "slides.pptx")
    assert names(owner, project) == names(owner, first) == {"terms.txt", "slides.pptx"}
    assert names(owner, second) == {"terms.txt"}

    running.run_pending(context, made["id"])
    owner("DELETE", f"/materials/{glossary['id']}", 204)
    assert owner("GET", project).json["pending_jobs"]
    owner("DELETE", first, 204)
    assert not names(owner, project)


def test_a_bad_file_is_refused_with_its_name_and_the_cause(owner):
    project = f"/projects/{owner.project()['id']}"
    assert add(owner, project, b" \n", status=422)["errors"] == {"file": "terms.txt: it holds no text"}
    assert not names(owner, project)


@documents.needs_tesseract
def test_scans_are_read_in_turns_and_are_pending_until_then(owner, context, monkeypatch):
    monkeypatch.setattr(materials, "TURN_SECONDS", 0)
    project_id = owner.project()["id"]
    project = f"/projects/{project_id}"
    scan = add(owner, project, documents.pdf(documents.picture("Viterbi"), documents.picture("Markov")), "scan.pdf")
    blank = add(owner, project, documents.saved(documents.picture(""), format="png"), "blank.png")
    assert (scan["state"], scan["pages_left"]) == ("reading", 2)
    running.run(context, running.JobRef("read_scans", scan["id"]))
    assert owner("GET", f"/materials/{scan['id']}").json["pages_left"] == 1
    assert owner("GET", project).json["pending_jobs"] >= 2

    running.run_pending(context, project_id)
    assert owner("GET", f"/materials/{scan['id']}/text").text == "Viterbi\nMarkov\n"
    assert owner("GET", f"/materials/{scan['id']}").json["state"] == "ready"
    assert owner("GET", f"/materials/{blank['id']}").json["failure"] == "no text was found in it"


def test_without_tesseract_pictures_say_what_to_install_and_text_is_kept(owner, monkeypatch):
    monkeypatch.setenv("PATH", "")
    project, picture = f"/projects/{owner.project()['id']}", documents.picture("Viterbi")
    assert "install Tesseract" in add(owner, project, documents.saved(picture, format="png"), status=422)["message"]
    mixed = add(owner, project, documents.pdf(["Hidden Markov models of speech"], picture))
    assert (mixed["state"], mixed["words"]) == ("ready", 5)
    assert "install Tesseract" in mixed["failure"]
