import "./requests.js";
import "./focus.js";
import "./forms.js";
import "./keys.js";
import "./live.js";
import "./preferences.js";
import "./time.js";
import "./widgets.js";
