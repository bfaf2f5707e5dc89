def test_a_worker_reads_their_own_batch_after_it_has_ended_and_leases_nothing(owner):
    project = owner.project()
    owner.upload(project)
    worker, other = owner.join(project), owner.join(project, "other")
    batch = worker("POST", "/batches").json
    path = f"/batches/{batch['id']}"
    assert worker("GET", path).json | {"status": "work"} == batch | {"state": "open"}
    other("GET", path, 404)

    worker("POST", f"{path}/return")
    again = worker("GET", f"{path}?words=true&me=true").json
    assert (again["state"], again["me"]["answers"]) == ("returned", 0)
    assert [segment["id"] for segment in again["segments"] if segment["words"]] == [s["id"] for s in batch["segments"]]
    assert owner("GET", f"/projects/{project['id']}").json["reserved_seconds"] == 0
