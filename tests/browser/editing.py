"""Projects to work on, and a worker's steps in the editor."""

import json
from collections import Counter

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from dispatcher.simulation.showcase import SAMPLE
from tests import servers
from tests.cast import wav

# The editor's audio elements are not in the document, so they are caught as they are played.
WATCH_SOUND = """{
  const play = HTMLMediaElement.prototype.play;
  window.plays = [];
  window.asked = 0;
  HTMLMediaElement.prototype.play = function () {
    window.sound = this;
    const from = this.currentTime, number = asked++;
    return play.call(this).then(() => plays.push({ number, from, seconds: this.duration, speed: this.playbackRate }));
  };
}"""

# The driver of Firefox does not give a request's body.
WATCH_ANSWERS = """{
  const send = fetch;
  window.fetch = (path, options) => {
    if (options?.method === "PUT") console.debug(`sent ${options.body}`);
    return send(path, options);
  };
}"""

SELECT_MARKED = """box => {
  const ahead = new Range();
  ahead.setStart(box.previousElementSibling, 0);
  ahead.setEndBefore(box.previousElementSibling.querySelector("mark"));
  const from = ahead.toString().length;
  box.setSelectionRange(from, from + box.previousElementSibling.querySelector("mark").textContent.length);
}"""


def create_project(api, files, **settings):
    project = api.post("/projects", json={"name": "Lectures", "budget_seconds": 3600} | settings).json()
    added = api.post(f"/projects/{project['id']}/recordings", files=files).raise_for_status().json()
    return servers.settled(api, project["id"]) | {"recording": added["recordings"][0]["id"]}


def pair(draft, audio):
    return {"draft": (draft.name, draft.read_bytes()), "audio": (audio.name, audio.read_bytes())}


def sample():
    return pair(SAMPLE / "lecture.json", SAMPLE / "lecture.opus")


def made_up(words=None):
    """No speech, under a draft with a word every 0.4 s of which every twelfth is doubtful."""
    words = words or [f"w{index}" for index in range(144)]
    lines = (
        f"talk A {0.4 * index:.1f} 0.4 {word} {0.2 if index % 12 == 9 else 1}\n" for index, word in enumerate(words)
    )
    return {"draft": ("talk.ctm", "".join(lines).encode()), "audio": ("talk.wav", wav(round(0.4 * len(words)) + 1))}


class Editor:
    """A worker at a page. `offer` is the last batch that it was given, and `sent` the answers it tried."""

    def __init__(self, page):
        self.page, self.press, self.type = page, page.keyboard.press, page.keyboard.type
        self.text = page.get_by_label("Words to correct")
        self.marked = page.locator("#field mark")
        self.sent, self._leases = [], []
        page.set_default_timeout(15_000)
        page.add_init_script(WATCH_SOUND + WATCH_ANSWERS)
        page.on("console", lambda line: line.text.startswith("sent ") and self.sent.append(json.loads(line.text[5:])))
        page.on("response", lambda reply: "words=true" in reply.url and self._leases.append(reply))

    @property
    def offer(self):
        return self._leases[-1].json()

    @property
    def segments(self):
        return self.offer["segments"]

    def sees(self, heading):
        expect(self.page.get_by_role("heading", name=heading)).to_be_visible(timeout=15_000)

    def until(self, condition):
        """Playwright delivers events only while it is being called."""
        return servers.until(lambda: self.page.evaluate("0") or condition(), 15)

    def join(self, link, name="worker-1"):
        """By keyboard, from the link to the practice segment."""
        self.page.goto(link)
        self.sees("Listen, and correct")
        for key in ("Tab", "Tab", "Space", "Tab"):
            self.press(key)
        if name:
            self.type(name)
        self.press("Enter")

    def practise(self):
        self.sees("One marked word is wrong")
        expect(self.page.locator("#desk")).to_have_attribute("aria-busy", "false")
        for _ in "airy":
            self.press("Backspace")
        self.type("erry")
        self.press("Enter")
        self.sees("That is all there is to it")

    def start(self, link, name="worker-1"):
        self.join(link, name)
        self.practise()
        return self.begin()

    def begin(self):
        """From the end of the practice to the first segment."""
        self.hear("Enter")
        self.until(lambda: self._leases and self.page.locator("#desk").get_attribute("aria-busy") == "false")
        return self

    def hear(self, key):
        """Press a key and wait for the sound that it starts. Gives where, how long and how fast."""
        # By the order of asking, since a sound that was asked for earlier can start later.
        asked = self.page.evaluate("asked")
        self.press(key)
        heard = self.until(lambda: self.page.evaluate("asked => plays.find(play => play.number >= asked)", asked))
        del heard["number"]
        return heard

    def retype(self, text):
        """Type over the marked words."""
        self.text.evaluate(SELECT_MARKED)
        self.page.keyboard.insert_text(text)

    def append(self, text):
        """Type at the end of the marked words."""
        self.text.evaluate(SELECT_MARKED)
        self.text.evaluate("box => box.selectionStart = box.selectionEnd")
        self.type(text)

    def replace(self, old, new):
        """Select some text anywhere in the line, and type over it."""
        start = self.text.input_value().index(old)
        self.text.evaluate("(box, range) => box.setSelectionRange(...range)", [start, start + len(old)])
        self.type(new) if new else self.press("Backspace")

    def tap(self, button):
        self.page.get_by_role("button", name=button).click()

    def let_pass(self, seconds):
        """Jump the page's clock, with no sound playing. Needs `page.clock.install()`."""
        self.page.evaluate("window.sound?.pause()")
        self.page.clock.fast_forward(round(1000 * seconds))

    def keep_busy(self, seconds):
        for _ in range(seconds // 5):
            self.let_pass(5)
            self.press("End")

    def accept_all(self):
        """Accept every segment from here on, until a notice takes the desk's place."""
        desk = self.page.locator("#desk")
        while self.until(lambda: desk.is_hidden() or desk.get_attribute("aria-busy") == "false"):
            if desk.is_hidden():
                return
            self.press("Enter")

    def check_accessibility(self):
        violations = Axe().run(self.page).response["violations"]
        assert [(found["id"], found["nodes"][0]["html"]) for found in violations] == []


def transcript(api, project, **query):
    return api.get(f"/recordings/{project['recording']}/transcript", params={"format": "txt"} | query).text


def workers(api, project):
    return api.get(f"/projects/{project['id']}/workers").json()["workers"]


def seconds_by_kind(api, project):
    totals = Counter()
    for entry in api.get(f"/projects/{project['id']}/ledger").json()["entries"]:
        totals[entry["kind"]] += entry["seconds"]
    return totals


def trust_all(api, project):
    """From now on its workers get no planted words, and their changes apply at once."""
    for worker in workers(api, project):
        api.patch(f"/workers/{worker['id']}", json={"standing": "trusted"}).raise_for_status()
    servers.settled(api, project["id"])


def at_work(api, page, files=None, trusted=False, **settings):
    """A new project, and a worker on its first segment."""
    project = create_project(api, files or made_up(), **{"trust_reported_time": True} | settings)
    editor = Editor(page)
    editor.join(project["join_url"])
    editor.practise()
    if trusted:
        trust_all(api, project)
    return editor.begin(), project
