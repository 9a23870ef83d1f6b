// The proposal panel, drawn from one description of the moment.

import { showBar } from "./bar.js";
import { byId, element, write } from "./dom.js";
import { POKE_STAGES, STAGES, degrees, point, verdict } from "./words.js";

export function showStatus(moment) {
  const { state, linked, proposal, working, armed, viewer, prediction } = moment;
  showBar(moment);
  const [headline, reason, tone] = verdict(moment);
  write("headline", headline);
  write("reason", reason);
  document.querySelector(".decision").dataset.tone = tone;

  const free = linked && !working && !viewer;
  const ready = free && ["idle", "proposed"].includes(state.mode);
  byId("approve").disabled = byId("reject").disabled = !(ready && armed && proposal?.approvable);
  byId("look").disabled = !ready || state.robot === "none" || Boolean(state.locked);
  byId("recover").disabled = !ready || state.robot === "none";
  for (const button of byId("candidates").querySelectorAll("button")) button.disabled = !(ready && proposal);
  if (!state) return;

  byId("recover").classList.toggle("wanted", state.needs_recovery);
  write("expiry", linked && proposal?.approvable ? `${state.proposal.expires_in_s} s left` : "");
  const run = state.run && !state.run.ended_at ? state.run : null;
  showFigures(prediction?.action ?? run?.action, prediction?.target);
  showStage((run ?? prediction)?.kind === "poke" ? POKE_STAGES : STAGES, run?.phase);
}

function showFigures(action, target) {
  write("point", action ? point(action) : "–");
  write("direction", action ? degrees(action.angle_deg) : "–");
  write("q", action ? action.q.toFixed(2) : "–");
  const chance = action?.expected_outline_m ? undefined : action?.grasp_chance;
  write("chance", chance === undefined ? "–" : `${Math.round(100 * chance)}%`);
  write("thickness", target ? `${Math.round(target.height_m * 1000)} mm` : "–");
}

function showStage(stages, phase) {
  const list = byId("stages");
  const names = Object.keys(stages);
  if (list.textContent !== names.join("")) list.replaceChildren(...names.map((name) => element("li", {}, name)));
  const reached = Object.values(stages).findIndex((phases) => phases.includes(phase));
  [...list.children].forEach((item, index) => {
    item.classList.toggle("passed", index < reached);
    item.ariaCurrent = index === reached ? "step" : null;
  });
}
