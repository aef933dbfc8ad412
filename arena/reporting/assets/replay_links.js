// Links to a moment of a replay. They count a view's own frames, since the match's steps would betray secret turns.

const replayFragment = (viewing, index) => `#${new URLSearchParams({ match: viewing.match.id, view: viewing.view, frame: index })}`;

// What the page's address asks for, if it names a match. The exports' `step` and `seat` are understood too.
function linkedMoment(matches) {
  const asked = new URLSearchParams(location.hash.slice(1));
  if (!asked.has("match")) return null;
  const match = matches.find(({ id }) => id === asked.get("match"));
  const place = match?.seats.findIndex(([seat]) => String(seat) === asked.get("seat")) + 1;
  const view = asked.get("view") ?? (place ? String(place) : asked.has("step") ? EVERYTHING : "");
  const frameIn = ({ frames }) => {
    if (!asked.has("step")) return Number(asked.get("frame")) || 0;
    const index = frames.findIndex(({ step }) => step >= Number(asked.get("step")));
    return index < 0 ? frames.length - 1 : index;
  };
  return { match, view: match && Object.hasOwn(match.tracks, view) ? view : "", frameIn };
}

// Browsers may keep the clipboard from a page that was opened as a file, but they still copy a selection.
async function copyLink(link, field) {
  try {
    await navigator.clipboard.writeText(link);
    return true;
  } catch {
    Object.assign(field, { hidden: false, value: link }).select();
    return (field.hidden = document.execCommand("copy"));
  }
}
