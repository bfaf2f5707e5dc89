// Playing the stretch of audio that an element names with data-audio, data-from and data-to.

import { on, toast } from "./feedback.js";

const audio = document.getElementById("audio");
const sounding = () => document.querySelector("[data-sounding]");

export function stop() {
  audio.pause();
  sounding()?.removeAttribute("data-sounding");
}

export function play(element) {
  stop();
  if (!element?.dataset.audio) return;
  if (audio.getAttribute("src") !== element.dataset.audio || audio.error) audio.src = element.dataset.audio;
  audio.currentTime = Number(element.dataset.from);
  element.setAttribute("data-sounding", "");
  audio.play().catch((error) => {
    if (error.name === "AbortError") return;
    stop();
    toast("The audio could not be played.", { bad: true });
  });
}

audio?.addEventListener("timeupdate", () => audio.currentTime >= Number(sounding()?.dataset.to) && stop());
audio?.addEventListener("ended", stop);

on("click", "[data-listen]", (button) => (sounding()?.contains(button) ? stop() : play(button.closest("[data-audio]"))));
