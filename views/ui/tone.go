package ui

import "cmp"

// Tone is the colour of a badge, notice or tile. It always comes with words or an icon.
type Tone string

// The tones. The zero value is drawn as Neutral.
const (
	Neutral Tone = "neutral"
	Info    Tone = "info"
	Good    Tone = "good"
	Warn    Tone = "warn"
	Bad     Tone = "bad"
	Taint   Tone = "taint"
)

func (t Tone) class() string { return "tone-" + string(cmp.Or(t, Neutral)) }

var toneIcons = map[Tone]string{Good: "circle-check", Warn: "triangle-alert", Bad: "circle-alert", Taint: "biohazard"}

func (t Tone) icon() string { return cmp.Or(toneIcons[t], "info") }

type look struct {
	tone Tone
	icon string
}

var statusLooks = map[string]look{
	"valid":       {Good, "check"},
	"stale":       {Warn, "clock-alert"},
	"superseded":  {Neutral, "history"},
	"retracted":   {Neutral, "archive"},
	"tainted":     {Taint, "biohazard"},
	"disputed":    {Warn, "scale"},
	"trusted":     {Good, "shield-check"},
	"untrusted":   {Taint, "shield-question-mark"},
	"quarantined": {Bad, "shield-alert"},
	"repeat":      {Bad, "copy"},
	"restricted":  {Bad, "lock"},
	"duplicate":   {Bad, "copy"},
	"policy":      {Warn, "user-check"},
	"paused":      {Warn, "pause"},
	"blocked":     {Bad, "ban"},
	"allowed":     {Good, "circle-check"},
	"approved":    {Info, "user-check"},
	"covered":     {Info, "badge-check"},
	"active":      {Good, "circle-check"},
	"expired":     {Neutral, "clock"},
	"revoked":     {Neutral, "undo-2"},
	"withdrawn":   {Warn, "undo-2"},
	"executed":    {Neutral, "play"},
	"succeeded":   {Good, "check"},
	"failed":      {Bad, "circle-alert"},
	"unreported":  {Warn, "circle-dashed"},
	"rejected":    {Neutral, "circle-x"},

	// These are the states of a recall, its dispositions, its grades of evidence and its notices.
	"running":           {Info, "refresh-cw"},
	"ready":             {Info, "package-search"},
	"closed":            {Neutral, "archive"},
	"cancelled":         {Neutral, "undo-2"},
	"held":              {Bad, "lock"},
	"escalated":         {Warn, "circle-question-mark"},
	"reaffirmed":        {Good, "badge-check"},
	"unaffected":        {Neutral, "check"},
	"lifted":            {Info, "lock-open"},
	"sound":             {Good, "check"},
	"unverified":        {Warn, "circle-question-mark"},
	"missing":           {Warn, "circle-dashed"},
	"under-recall":      {Warn, "package-search"},
	"refused":           {Bad, "circle-x"},
	"suspect":           {Bad, "triangle-alert"},
	"suspect-elsewhere": {Bad, "triangle-alert"},
	"draft":             {Warn, "pencil"},
	"sent":              {Good, "send"},
	"downloaded":        {Good, "download"},
	"dismissed":         {Neutral, "circle-x"},
	"mock":              {Info, "search"},
	"unreached":         {Warn, "undo-2"},
}

var kindIcons = map[string]string{
	"fact": "file-text", "belief": "lightbulb", "decision": "signpost", "action": "zap",
	"record": "file-text", "exposure": "eye",
}

// StatusTone returns the tone of a status, for drawing it outside a badge.
func StatusTone(status string) Tone { return cmp.Or(statusLooks[status].tone, Neutral) }

// StatusClass returns the class that sets --tone for a status.
func StatusClass[S ~string](status S) string { return StatusTone(string(status)).class() }

// StatusIcon returns the name of the icon of a status.
func StatusIcon(status string) string { return cmp.Or(statusLooks[status].icon, "circle-dashed") }

// KindIcon returns the name of the icon of a kind of node.
func KindIcon(kind string) string { return cmp.Or(kindIcons[kind], "circle-dashed") }
