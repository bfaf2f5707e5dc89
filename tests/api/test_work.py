def test_joining_again_needs_the_same_secret(owner, nobody):
    project = owner.project()
    path = f"/join/{project['join_code']}"
    first = owner.join(project, join_secret="mine")
    assert owner.join(project, join_secret="mine")("GET", "/me").json == first("GET", "/me").json
    owner.join(project, "no secret")
    for body in (
        {"external_id": "worker"},
        {"external_id": "worker", "join_secret": "x"},
        {"external_id": "no secret"},
    ):
        assert "external_id" in nobody("POST", path, 409, json=body).json["errors"]
    nobody("POST", path, 422, json={})
    nobody("POST", "/join/unknown", 404, json={"external_id": "worker"})


def test_personal_links_can_be_replaced_and_revoked(owner, nobody):
    project = owner.project(invitation_only=True)
    nobody("POST", f"/join/{project['join_code']}", 404, json={"external_id": "anyone"})
    old = owner("POST", f"/projects/{project['id']}/invitations", json={"external_id": "invited"}).json
    worker, link = owner.join(old), f"/workers/{old['worker']['id']}/link"
    new = owner("POST", link).json
    worker("GET", "/me", 401)
    nobody("POST", f"/join/{old['join_code']}", 404, json={})
    worker = owner.join(new)
    assert worker("GET", "/me").json["external_id"] == "invited"
    owner("DELETE", link)
    worker("GET", "/me", 401)
    nobody("POST", f"/join/{new['join_code']}", 404, json={})


def test_a_segment_shows_its_place_in_the_draft(owner):
    project = owner.project()
    words = owner("GET", f"/recordings/{owner.upload(project)['id']}/transcript?version=draft").json["words"]
    worker = owner.join(project)
    batch = worker("POST", "/batches").json
    assert worker("POST", "/batches").json == batch
    for segment in batch["segments"]:
        own = words[segment["first_word"] : segment["end_word"]]
        assert segment["text"].split() == [word["text"] for word in own]
        assert all(segment["start"] <= word["start"] and word["end"] <= segment["end"] for word in own)
        assert segment["before"].split()[-1:] == [w["text"] for w in words[: segment["first_word"]][-1:]]


def test_a_worker_sees_their_earnings(owner):
    project = owner.project(hourly_rate="18", currency="eur")
    owner.upload(project)
    worker = owner.join(project)
    path = f"/segments/{worker('POST', '/batches').json['segments'][0]['id']}/answer"
    assert "seconds" in worker("PUT", path, 422, json={"text": "x", "seconds": -1}).json["errors"]
    worker("PUT", path, json={"text": "half a character \ud83d and a NUL \0", "seconds": 101})
    assert worker("GET", "/me").json["earnings"] == {"seconds": 101, "amount": "0.51", "currency": "EUR"}
    [listed] = owner("GET", f"/projects/{project['id']}/workers").json["workers"]
    assert (listed["answers"], listed["paid_seconds"]) == (1, 101)
