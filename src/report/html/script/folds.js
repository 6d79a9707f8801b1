// Keeps open, or shut, the folds that the reader left so.

/** @type {Map<string, boolean>} */
const foldsOpen = new Map();

/** @type {(report: HTMLElement) => void} */
export const enlivenFolds = (report) => {
  for (const fold of /** @type {NodeListOf<HTMLDetailsElement>} */ (report.querySelectorAll("details.fold"))) {
    const name = fold.dataset.name ?? "";
    fold.open = foldsOpen.get(name) ?? fold.open;
    fold.addEventListener("toggle", () => foldsOpen.set(name, fold.open));
  }
};

export const forgetFolds = () => foldsOpen.clear();
