/** Results, each with the observations that it rests on. Plain data, for a file or for another thread. */
export interface RecordsData {
  readonly observations: readonly string[];
  readonly entries: ReadonlyMap<string, Entry>;
}

interface Entry {
  /** The file that it is about. */
  readonly path: string;
  /** Stands for the settings under which it was made. */
  readonly stamp: string;
  readonly value: unknown;
  /** Places in `observations`. A plain list, as a typed one takes a call of its own to store and to load. */
  readonly restsOn: readonly number[];
}

export class Records implements RecordsData {
  readonly observations: string[] = [];
  readonly entries = new Map<string, Entry>();
  readonly #numbers = new Map<string, number>();

  numberOf(observation: string): number {
    let number = this.#numbers.get(observation);
    if (number === undefined) this.#numbers.set(observation, (number = this.observations.push(observation) - 1));
    return number;
  }

  /** Takes over those of the other's entries that are not here yet, with only the observations that they need. */
  adopt(other: RecordsData, isWanted: (entry: Entry) => boolean = () => true): void {
    const numbers = new Int32Array(other.observations.length).fill(-1);
    const renumbered = (at: number): number =>
      numbers[at] === -1 ? (numbers[at] = this.numberOf(other.observations[at] as string)) : (numbers[at] as number);
    for (const [key, entry] of other.entries)
      if (!this.entries.has(key) && isWanted(entry))
        this.entries.set(key, { ...entry, restsOn: entry.restsOn.map(renumbered) });
  }

  get data(): RecordsData {
    return { observations: this.observations, entries: this.entries };
  }
}
