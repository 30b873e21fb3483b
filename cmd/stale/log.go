package main

import (
	"io"
	"log/slog"

	"stale/handlers/request"
)

type LogFlags struct {
	LogLevel  slog.Level `default:"info" placeholder:"LEVEL" help:"debug, which logs every request, info, warn or error; ${default} by default."`
	LogFormat string     `default:"text" enum:"text,json" help:"The form of the log on standard error: text or json."`
}

func (f LogFlags) logger(to io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: f.LogLevel}
	if f.LogFormat == "json" {
		return slog.New(request.Traced(slog.NewJSONHandler(to, options)))
	}
	return slog.New(request.Traced(slog.NewTextHandler(to, options)))
}
