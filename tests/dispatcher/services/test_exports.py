from dispatcher.services import deciding, exports, recordings
from tests.cast import ready_project


def test_an_exports_files_agree_though_a_change_is_made_meanwhile(context):
    project = ready_project(context)
    [recording] = recordings.every(context, project.id)
    deciding.edit(context, recording, 0, 1, "early")
    (_, transcript), (_, changes) = exports.of_project(context, project.id, ["txt", "csv"])
    assert transcript().startswith("early w1 ")
    deciding.edit(context, recording, 1, 2, "late")
    assert "early" in changes()
    assert "late" not in changes()
