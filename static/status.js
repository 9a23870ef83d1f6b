// The top bar and the proposal panel, drawn from one description of the moment.

import { byId, element, write } from "./dom.js";
import { MODES, STAGES, degrees, point, robotBadge, verdict } from "./words.js";

const stages = Object.entries(STAGES).map(([name, phases]) => [element("li", {}, name), phases]);
byId("stages").append(...stages.map(([item]) => item));

export function showStatus(moment) {
  const { state, linked, proposal, working, armed, notice } = moment;
  label("mode", MODES[linked ? state.mode : "lost"]);
  const [headline, reason, tone] = verdict(moment);
  write("headline", headline);
  write("reason", reason);
  document.querySelector(".decision").dataset.tone = tone;
  write("notice", notice);
  byId("notice").hidden = !notice;

  const free = linked && !working;
  const ready = free && ["idle", "proposed"].includes(state.mode);
  const latched = free && state.mode === "latched";
  byId("approve").disabled = byId("reject").disabled = !(ready && armed && proposal?.action);
  byId("look").disabled = !ready || state.robot === "none";
  byId("new-scene").disabled = !(ready || latched);
  byId("reset").disabled = !latched;
  if (!state) return;

  label("robot", robotBadge(state.robot));
  write("model", `Model: ${state.model}`);
  write("expiry", linked && proposal?.action ? `Expires in ${state.proposal.expires_in_s} s` : "");
  const run = state.run && !state.run.ended_at ? state.run : null;
  showFigures(run?.action ?? proposal?.action, proposal?.target);
  showStage(run?.phase);
}

function label(id, [text, tone]) {
  write(id, text);
  byId(id).dataset.tone = tone;
}

function showFigures(action, target) {
  write("point", action ? point(action) : "–");
  write("direction", action ? degrees(action.angle_deg) : "–");
  write("q", action ? action.q.toFixed(2) : "–");
  write("thickness", target ? `${Math.round(target.height_m * 1000)} mm` : "–");
}

function showStage(phase) {
  const reached = stages.findIndex(([, phases]) => phases.includes(phase));
  stages.forEach(([item], index) => {
    item.classList.toggle("passed", index < reached);
    item.ariaCurrent = index === reached ? "step" : null;
  });
}
