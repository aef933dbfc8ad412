// The page's navigation, and the buttons that save.
"use strict";

const $ = (id) => document.getElementById(id);

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children.flat(2).filter((each) => each || each === 0));
  return element;
}

function download(name, text) {
  const link = Object.assign(make("a", ""), { download: name, href: URL.createObjectURL(new Blob([text])) });
  link.click();
  URL.revokeObjectURL(link.href);
}

async function unpacked() {
  const bytes = Uint8Array.from(atob($("data").textContent), (each) => each.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function offerFiles(files) {
  for (const button of document.querySelectorAll("button[data-file]")) {
    const name = button.dataset.file;
    const svg = () => new XMLSerializer().serializeToString(button.closest("figure").querySelector("svg"));
    button.onclick = () => download(name, files[name] ?? svg().replaceAll("var(--line)", "#dddddd"));
  }
}

// Opens the fold that a link leads to, with those around it.
function reveal(id) {
  for (let element = $(id); element; element = element.parentElement) {
    if (element.matches("details")) element.open = true;
  }
  $(id)?.scrollIntoView();
}

function navigate() {
  for (const link of document.querySelectorAll("nav a")) {
    link.onclick = (event) => {
      event.preventDefault(); // In a notebook's frame, the link would lead to the notebook.
      reveal(link.getAttribute("href").slice(1));
    };
  }
  if ($("unfold")) {
    $("unfold").onclick = () => {
      const open = $("unfold").textContent === "Open all";
      for (const fold of $("details").querySelectorAll("details")) fold.open = open;
      $("unfold").textContent = open ? "Close all" : "Open all";
    };
  }
  let closed = [];
  addEventListener("beforeprint", () => {
    // A replay is printed only if the reader has one open.
    closed = [...document.querySelectorAll("details:not([open], #replays)")];
    for (const fold of closed) fold.open = true;
  });
  addEventListener("afterprint", () => {
    for (const fold of closed) fold.open = false;
  });
  reveal(location.hash.slice(1));
}

unpacked().then((data) => {
  navigate();
  offerFiles(data.files);
  if (data.matches.length) startReplays(data);
  document.body.dataset.ready = "";
});
