export interface Line {
  readonly at: number;
  readonly heading: string;
  readonly text: string;
  /** Says who entered it, or who was paged and why, or why nobody was. */
  readonly remark?: string;
  /** A person's own words. */
  readonly note?: string;
  readonly tone?: "critical" | "warning";
}

export type Words = Omit<Line, "at">;
