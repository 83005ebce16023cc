def test_a_lesson_is_listed_shown_and_taken_back(client):
    follow = client.post("/api/follows", json={"examples": [2]}).json()["id"]
    examples = f"/api/watches/{follow}/examples"
    client.post(examples, json={"rejected": [73]}).raise_for_status()
    assert [(one["story"], one["removed"]) for one in client.get(examples).json()["items"]] == [(73, [73, 74]), (2, [])]
    assert client.get(f"/watches/{follow}/lessons/73").text.count('href="/stories/74"') == 1
    assert client.delete(f"{examples}/73").json()["added"] == [73, 74]
    assert client.delete(f"{examples}/73").status_code == client.get(f"/watches/{follow}/lessons/73").status_code == 404
