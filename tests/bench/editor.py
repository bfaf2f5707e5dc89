"""Enter to sound in the editor, in headless Chromium against a server on loopback.

python -m tests.bench.editor
"""

import shutil
import tempfile

import numpy as np
from playwright.sync_api import sync_playwright

from tests import servers
from tests.browser import editing

PRESSES = 100
BATCH_SECONDS = 8
LISTENING_MS = 600
ROUND_TRIPS_MS = (0, 50)

# From the key's own time stamp until the clip's clock has begun to move, which is later than `playing`.
TIME_TO_SOUND = """{
  let pressed;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  const play = HTMLMediaElement.prototype.play;
  HTMLMediaElement.prototype.play = function () {
    window.delay = new Promise((resolve) => {
      const look = () => (this.currentTime > 0 ? resolve(performance.now() - pressed) : setTimeout(look, 1));
      look();
    });
    return play.call(this);
  };
}"""


def measure(api, page, round_trip_ms):
    """Milliseconds for each press, within a batch and between two."""
    page.add_init_script(TIME_TO_SOUND)
    draft = editing.made_up([f"w{index}" for index in range(6000)])
    editor, _ = editing.at_work(api, page, draft, batch_seconds=BATCH_SECONDS)
    page.context.new_cdp_session(page).send(
        "Network.emulateNetworkConditions",
        {"offline": False, "latency": round_trip_ms, "downloadThroughput": -1, "uploadThroughput": -1},
    )
    delays = {"within a batch": [], "between batches": []}
    for _ in range(PRESSES):
        page.wait_for_timeout(LISTENING_MS)
        batch, plays = editor.offer["id"], page.evaluate("plays.length")
        editor.press("Enter")
        # Looking sooner would take a core from what is being measured.
        page.wait_for_timeout(150)
        editor.until(lambda plays=plays: page.evaluate("plays.length") > plays)
        delay = page.evaluate("delay")
        delays["within a batch" if editor.offer["id"] == batch else "between batches"].append(delay)
    return delays


def main():
    with tempfile.TemporaryDirectory() as data, servers.earmark(data) as api, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for round_trip_ms in ROUND_TRIPS_MS:
            with browser.new_context() as profile:
                for name, delays in measure(api, profile.new_page(), round_trip_ms).items():
                    median, high = np.percentile(delays, [50, 95])
                    print(
                        f"{round_trip_ms} ms round trip, {name}: median {median:.0f} ms, "
                        f"95th percentile {high:.0f} ms, {len(delays)} presses"
                    )


if __name__ == "__main__":
    main()
