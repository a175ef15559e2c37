/** Says how far the work has come, in place of what it said before. */
export type ShowDetail = (detail: string) => void;

/** Runs `work`, showing `title` to the user for as long as it takes. */
export type Progress = <T>(title: string, work: (show?: ShowDetail) => Promise<T>) => Promise<T>;

export const silently: Progress = (_title, work) => work();
