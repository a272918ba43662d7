// The DAG's slider, zoom, clicks and legend.

const FEWEST = 20, MOST = 4000; // blocks in view
const PLAYED = 40; // blocks a second at the first zoom
const LEGEND = {
  genesis: ["Genesis", { fate: "genesis" }],
  confirmed: ["Confirmed", { fate: "confirmed" }],
  approved: ["Approved, undecided", {}],
  tip: ["Tips", { tip: true }],
  rejected: ["Rejected", { fate: "rejected" }],
  disputed: ["Disputed", { fate: "disputed" }],
  attacker: ["Attackers'", { attacker: true }],
};

const part = (name) => document.getElementById(`dag-${name}`);
const clamp = (value, low, high) => Math.max(Math.min(value, high), low);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const seconds = (time) => `${time.toFixed(2)} s`;

class Explorer {
  constructor(blocks) {
    this.blocks = blocks;
    this.view = { ...blocks.view, time: blocks.end_s, chosen: null, past: new Set(), future: new Set() };
    this.drawing = new Drawing(part("canvas"), blocks, this.view);
    this.help = part("details").textContent;
    this.playing = false;
    part("time").max = blocks.end_s;
    this.makeLegend();
    this.listenToControls();
    this.listenToCanvas(part("canvas"));
    this.update();
    const asked = new URLSearchParams(location.search);
    if (Number(asked.get("time")) > 0) this.travel(Math.min(asked.get("time"), blocks.end_s));
    if (asked.has("tx")) this.find(Number(asked.get("tx")));
  }

  makeLegend() {
    const entry = (text, draw) => {
      const item = part("legend").appendChild(document.createElement("li"));
      item.append(document.createElement("canvas"), text, document.createElement("b"));
      draw(sharpContext(item.firstChild));
      return item.lastChild;
    };
    for (const [name, [text, look]] of Object.entries(LEGEND)) {
      entry(text, (pen) => drawBlock(pen, 11, 11, 6, this.blocks.fills, look)).id = `dag-${name}`;
    }
    entry("Double spend", (pen) => strokeLines(pen, [[2, 11, 20, 11]], CONFLICT, 2, [4, 3]));
  }

  listenToControls() {
    part("time").oninput = ({ target }) => this.travel(target.valueAsNumber);
    part("play").onclick = () => this.play(!this.playing);
    part("in").onclick = () => this.zoom(1 / 1.6);
    part("out").onclick = () => this.zoom(1.6);
    part("find").onchange = ({ target }) => this.find(target.valueAsNumber);
    addEventListener("resize", () => this.drawing.draw());
  }

  listenToCanvas(canvas) {
    let dragged = 0;
    canvas.onpointerdown = (event) => {
      dragged = 0;
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (event.buttons) {
        dragged += Math.abs(event.movementX);
        this.move(this.view.left - event.movementX / this.drawing.pitch);
      } else {
        canvas.style.cursor = this.drawing.blockAt(event.offsetX, event.offsetY) === null ? "" : "pointer";
      }
    };
    canvas.onclick = (event) => {
      if (dragged < 4) this.choose(this.drawing.blockAt(event.offsetX, event.offsetY));
    };
    // The wheel scrolls the page until the reader has turned to the DAG.
    canvas.onwheel = (event) => {
      if (!event.ctrlKey && document.activeElement !== canvas) return;
      event.preventDefault();
      this.zoom(Math.exp(event.deltaY / 400), event.offsetX / canvas.clientWidth);
    };
    const keys = {
      ArrowLeft: () => this.move(this.view.left - this.view.span / 8),
      ArrowRight: () => this.move(this.view.left + this.view.span / 8),
      "+": () => this.zoom(1 / 1.6),
      "-": () => this.zoom(1.6),
      Escape: () => this.choose(null),
    };
    canvas.onkeydown = (event) => keys[event.key]?.();
  }

  move(left) {
    this.view.left = clamp(left, 0, this.blocks.count - this.view.span);
    this.drawing.draw();
  }

  zoom(factor, about = 0.5) {
    const { left, span } = this.view;
    this.view.span = Math.min(clamp(span * factor, FEWEST, MOST), this.blocks.count);
    this.move(left + (span - this.view.span) * about);
  }

  // The view follows the newest block, unless the reader is watching a chosen one.
  travel(time) {
    const { blocks, view } = this;
    view.time = time;
    if (view.chosen !== null && !blocks.exists(view.chosen, time)) view.chosen = null;
    if (view.chosen === null) view.left = blocks.newestAt(time) + 1 - view.span;
    this.update();
  }

  choose(block) {
    this.view.chosen = block;
    this.update();
  }

  find(tx) {
    const { blocks, view } = this, block = blocks.placeOf.get(tx) ?? null;
    if (block !== null) {
      view.left = block - view.span / 2;
      view.time = Math.max(view.time, blocks.issued_s[block]);
    }
    this.choose(block);
    if (block === null && !Number.isNaN(tx)) part("details").textContent = `This page has no transaction ${tx}.`;
  }

  play(playing) {
    const { blocks, view } = this;
    this.playing = playing;
    part("play").textContent = playing ? "Pause" : "Play";
    cancelAnimationFrame(this.frame);
    if (!playing) return;
    if (view.time >= blocks.end_s) this.travel(blocks.issued_s[0]);
    const perBlock = (blocks.end_s - blocks.issued_s[0]) / Math.max(blocks.count, blocks.view.span);
    const step = (before) => (now) => {
      const advance = ((now - (before ?? now)) / 1000) * PLAYED * perBlock * (view.span / blocks.view.span);
      this.travel(Math.min(view.time + advance, blocks.end_s));
      if (view.time < blocks.end_s) this.frame = requestAnimationFrame(step(now));
      else this.play(false);
    };
    this.frame = requestAnimationFrame(step(null));
  }

  update() {
    const { blocks, view } = this;
    const cone = (links) => (view.chosen === null ? new Set() : blocks.cone(view.chosen, links, view.time));
    Object.assign(view, { past: cone(blocks.approves), future: cone(blocks.approvers) });
    for (const [name, count] of Object.entries(blocks.census(view.time))) {
      part(name).textContent = name === "genesis" ? "" : count.toLocaleString("en");
    }
    part("time").value = view.time;
    part("clock").value = seconds(view.time);
    part("details").textContent = view.chosen === null ? this.help : this.describe(view.chosen);
    this.move(view.left);
  }

  describe(block) {
    const { blocks, view } = this, where = blocks.whole ? "" : " on this page";
    const cones = `Its past holds ${counted(view.past.size, "block")}${where} (blue), and its future `
      + `${view.future.size.toLocaleString("en")} (green).`;
    if (blocks.tx[block] === 0) return `Genesis. ${cones}`;
    const rival = blocks.rival.has(block) ? ` against ${blocks.tx[blocks.rival.get(block)]}` : "";
    const issuer = `${blocks.honest[block] ? "peer" : "attacker"} ${blocks.issuer[block]}`;
    return `Transaction ${blocks.tx[block]}, ${blocks.kind[block]}${rival}, issued by ${issuer} at `
      + `${seconds(blocks.issued_s[block])}, approves ${blocks.parents[block].join(", ")}. ${cones} In the end, of `
      + `${counted(blocks.peers, "honest peer")}, ${blocks.confirmed_peers[block]} confirmed it and `
      + `${blocks.rejected_peers[block]} rejected it.`;
  }
}

// On the element, for the console and for tests.
if (part("data")) part("canvas").explorer = new Explorer(await Blocks.unpack(part("data").textContent));
