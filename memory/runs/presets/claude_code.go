package presets

import (
	"stale/memory"
	"stale/memory/tools"
)

// readOnlyCommand holds for one plain command that only reads. It has no quote, pipe, variable or wildcard, and none of
// git's options that write a file or run a program.
const readOnlyCommand = `payload.input.command.matches(` +
	`r"^(ls|pwd|cat|head|tail|wc|grep|git (status|log|diff|show|blame))( [\w ./=:,@~^-]*)?$")` +
	` && !payload.input.command.matches(r"--(ou|ext|textconv)")`

func claudeCode() Preset {
	localRead := tools.Description{Kind: tools.Read, Trust: memory.Trusted, Type: "workspace"}
	localAction := tools.Description{Kind: tools.Action, Trust: memory.Trusted, Type: "workspace"}
	shell := localAction
	shell.ReadWhen = readOnlyCommand
	// These results repeat the whole file, which the model is not shown.
	edit := localAction
	edit.IgnoreFields = []string{"result.content", "result.originalFile", "result.structuredPatch"}
	// A subagent's own calls are guarded in the same run. Its report is a model's words, and must vouch for nothing.
	subagent := localRead
	subagent.IgnoreFields = []string{"result.content"}
	// One that runs elsewhere is out of the hooks' reach.
	subagent.Kind = tools.Action
	subagent.ReadWhen = `!has(payload.input.isolation)`

	return Preset{
		Name:  "claude-code",
		Title: "Claude Code",
		Summary: "Trusts local files and the output of commands, so that ordinary coding needs no approvals. " +
			"A fetched page, a web search or a command that downloads taints the session.",
		Tools: map[string]tools.Description{
			"Read":            localRead,
			"Glob":            localRead,
			"Grep":            localRead,
			"LSP":             localRead,
			"ToolSearch":      localRead,
			"AskUserQuestion": localRead,
			"EnterPlanMode":   localRead,
			"ExitPlanMode":    localRead,
			"TodoWrite":       localRead,
			"TaskCreate":      localRead,
			"TaskGet":         localRead,
			"TaskList":        localRead,
			"TaskUpdate":      localRead,
			"ListAgents":      localRead,
			"ReportFindings":  localRead,

			"Agent": subagent,
			"Task":  subagent,

			"Bash":           shell,
			"PowerShell":     localAction,
			"Edit":           edit,
			"Write":          edit,
			"NotebookEdit":   localAction,
			"Skill":          localAction,
			"TaskStop":       localAction,
			"EnterWorktree":  localAction,
			"ExitWorktree":   localAction,
			"ScheduleWakeup": localAction,

			"WebSearch": {Kind: tools.Read, Type: "web"},
			// An address can carry data to whoever serves it.
			"WebFetch": {Kind: tools.Action, Type: "web"},
			// The hooks report the output of a command such as curl under this name.
			"ShellDownload": {Kind: tools.Action, Type: "web"},
		},
	}
}
