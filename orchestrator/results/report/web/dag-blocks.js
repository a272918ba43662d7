// The DAG's blocks, as columns. A block is known by its place in them, and to the reader by its `tx`.

class Blocks {
  static async unpack(text) {
    const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Blocks(await new Response(stream).json());
  }

  constructor(columns) {
    Object.assign(this, columns);
    this.count = this.tx.length;
    this.placeOf = new Map(this.tx.map((tx, place) => [tx, place]));
    this.approves = this.parents.map((parents) => parents.flatMap((tx) => this.placeOf.get(tx) ?? []));
    this.approvers = this.tx.map(() => []);
    this.approves.forEach((parents, block) => parents.forEach((parent) => this.approvers[parent].push(block)));
    this.rival = new Map();
    this.conflict.forEach((tx, block) => {
      const first = this.placeOf.get(tx);
      if (first !== undefined && first !== block) this.rival.set(block, first).set(first, block);
    });
  }

  exists(block, time) {
    return this.issued_s[block] <= time;
  }

  isTip(block, time) {
    return time < (this.first_approved_s[block] ?? Infinity);
  }

  fateAt(block, time) {
    return time >= (this.fate_s[block] ?? Infinity) ? this.fate[block] : "undecided";
  }

  newestAt(time) {
    return Math.max(this.issued_s.findLastIndex((issued) => issued <= time), 0);
  }

  // All that `links` lead to from a block, directly or not, among those that exist.
  cone(block, links, time) {
    const found = new Set([block]);
    for (const reached of found) {
      for (const next of links[reached]) if (this.exists(next, time)) found.add(next);
    }
    found.delete(block);
    return found;
  }

  census(time) {
    const counts = { genesis: 0, confirmed: 0, approved: 0, tip: 0, rejected: 0, disputed: 0, attacker: 0 };
    for (let block = 0; block < this.count; block++) {
      if (!this.exists(block, time)) continue;
      const fate = this.fateAt(block, time);
      const tip = this.isTip(block, time);
      if (fate !== "undecided") counts[fate]++;
      else if (!tip) counts.approved++;
      counts.tip += tip;
      counts.attacker += !this.honest[block];
    }
    return counts;
  }
}
