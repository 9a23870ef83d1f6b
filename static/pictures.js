// A proposal's camera picture and heatmaps.

import { fileUrl, get } from "./api.js";
import { byId, element, showPicture, write } from "./dom.js";
import { degrees, point } from "./words.js";

/** Fetches all of it first, so that one proposal is never shown beside another's pictures. */
export async function fetchProposal(id) {
  const path = `/proposals/${id}`;
  const proposal = await get(path);
  if (proposal.motion) return { proposal }; // It rests on no look.
  const [camera, ...heatmaps] = await Promise.all([
    fileUrl(`${path}/camera`),
    ...proposal.angles_deg.map((_, index) => fileUrl(`${path}/heatmaps/${index}`)),
  ]);
  return { proposal, camera, heatmaps };
}

export function showPictures({ proposal, camera, heatmaps }) {
  showPicture(byId("camera"), camera);
  for (const image of byId("heatmaps").querySelectorAll("img")) URL.revokeObjectURL(image.src);
  byId("heatmaps").replaceChildren(...heatmaps.map((url, index) => figure(proposal, index, url)));

  const refused = byId("refused");
  refused.hidden = proposal.rejected.length === 0;
  refused.firstChild.textContent = `Refused by the guard: ${proposal.rejected.length}`;
  refused.lastChild.replaceChildren(
    ...proposal.rejected.map((action) =>
      element("li", {}, `${point(action)} cm at ${degrees(action.angle_deg)}: ${action.reason}`),
    ),
  );
}

/** Reports where on the table, in metres, each click on a heatmap falls. */
export function onMapClick(report) {
  const [least, most] = JSON.parse(byId("heatmaps").dataset.extentM);
  byId("heatmaps").addEventListener("click", ({ target, offsetX, offsetY, detail }) => {
    if (target.tagName !== "IMG" || detail > 1) return;
    const shares = [offsetX / target.clientWidth, 1 - offsetY / target.clientHeight];
    report(shares.map((share) => least + share * (most - least)));
  });
}

export function markPictures(current) {
  document.querySelector("main").classList.toggle("stale", !current);
  if (byId("camera").hidden) return write("camera-note", "No look yet");
  write("camera-note", current ? "As seen for this proposal" : "An earlier look");
}

function figure(proposal, index, url) {
  const angle = proposal.angles_deg[index];
  const chosen = Math.abs(proposal.action?.angle_deg - angle) < 0.01;
  const heading = element("b", { className: "heading", ariaHidden: "true" }, "→");
  heading.style.rotate = `${-angle}deg`;
  const best = proposal.q_maps ? `best ${Math.max(...proposal.q_maps[index].flat()).toFixed(2)}` : "";
  return element(
    "figure",
    { className: chosen ? "chosen" : "" },
    element(
      "figcaption",
      {},
      heading,
      element("b", {}, degrees(angle)),
      element("b", { className: "tag" }, chosen ? "Chosen" : ""),
      element("span", { className: "muted" }, best),
    ),
    element("img", { src: url, alt: `Q heatmap for pushes at ${degrees(angle)}` }),
  );
}
