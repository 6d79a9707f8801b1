// Starts a report's own page.

import { find } from "./dom.js";
import { enliven } from "./report.js";

enliven(find("#report"));
