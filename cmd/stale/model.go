package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"stale/db/embedded"
	"stale/memory/ingest/claims"
	"stale/memory/ingest/files"
	"stale/memory/ingest/model"
	"stale/memory/meaning"
)

// ModelFlags choose what reads messages and files. With none set, no text leaves the machine.
type ModelFlags struct {
	LocalModels string `group:"Models" placeholder:"DIR" help:"A folder with the small models that compare meanings, or none to run on words alone. By default they are downloaded once, into your cache."`

	Model         string         `group:"Models" placeholder:"NAME" help:"A model to extract claims and propose matches, in place of the built-in rules."`
	VisionModel   string         `group:"Models" placeholder:"NAME" help:"A model on the same server to read pictures and scans, in place of Tesseract."`
	ModelProvider model.Provider `group:"Models" default:"openai" enum:"openai,anthropic" help:"The server's protocol: openai, which local servers speak too, or anthropic."`
	ModelURL      string         `group:"Models" placeholder:"URL" help:"The server's address, such as http://localhost:11434/v1; the provider's own by default."`
	ModelKey      string         `group:"Models" placeholder:"KEY" help:"The server's API key. Prefer the variable, since other users can see a flag."`
	ModelTimeout  time.Duration  `group:"Models" default:"2m" help:"How long to wait for each answer."`

	TranscriptionURL   string `group:"Models" placeholder:"URL" help:"An OpenAI-compatible server to transcribe voice notes, such as https://api.openai.com/v1."`
	TranscriptionModel string `group:"Models" default:"gpt-transcribe" placeholder:"NAME" help:"That server's model; ${default} by default."`
	TranscriptionKey   string `group:"Models" placeholder:"KEY" help:"That server's API key. The model's key is never sent there in its place."`

	OCRLanguages string `group:"Models" name:"ocr-languages" default:"eng" placeholder:"eng+deu" help:"The languages that Tesseract reads; ${default} by default."`
}

// noLocalModels is the value of --local-models that makes Stale run on words alone.
const noLocalModels = "none"

// localFolder returns the flag or else the models that came with the program. It is empty if they are to be downloaded.
func (f ModelFlags) localFolder() string { return cmp.Or(f.LocalModels, embedded.Bundled("models")) }

// openLocal returns nil if Stale is to run on words alone. A hub that is out of reach does not stop it from starting.
func (f ModelFlags) openLocal(ctx context.Context, terminal console) (*meaning.Models, error) {
	const wordsAlone = "Running on words alone, so Stale will miss more of what is said in other words"
	folder := f.localFolder()
	switch folder {
	case noLocalModels:
		fmt.Fprintf(terminal.Err, "%s.\n", wordsAlone)
		return nil, nil
	case "":
		models, err := meaning.Download(ctx, terminal.Err)
		if err != nil && ctx.Err() == nil {
			fmt.Fprintf(terminal.Err, "%s: %v. Start it again, or give a folder with --local-models.\n", wordsAlone, err)
		}
		return models, ctx.Err()
	}
	models, err := meaning.Open(folder)
	if err != nil {
		return nil, fmt.Errorf("--local-models cannot be used: %w", err)
	}
	return models, nil
}

func (f ModelFlags) Readers() (claims.Reader, files.Reader, error) {
	var text claims.Reader = claims.Rules{}
	documents := files.Reader{Languages: f.OCRLanguages}
	var problems []error
	connect := func(flag string, config model.Config) *model.Client {
		config.Timeout = f.ModelTimeout
		client, err := model.New(config)
		if err != nil {
			problems = append(problems, fmt.Errorf("%s cannot be used: %w (see the flags under Models in --help)", flag, err))
		}
		return client
	}
	onServer := func(name string) model.Config {
		return model.Config{Provider: f.ModelProvider, URL: f.ModelURL, Key: f.ModelKey, Model: name}
	}
	if f.Model != "" {
		text = connect("--model", onServer(f.Model))
	}
	if f.VisionModel != "" {
		documents.Vision = connect("--vision-model", onServer(f.VisionModel))
	}
	if f.Model == "" && f.VisionModel == "" && cmp.Or(f.ModelURL, f.ModelKey) != "" {
		problems = append(
			problems, errors.New("a model server is set, but no model; name one with --model or --vision-model"),
		)
	}
	if f.TranscriptionURL != "" {
		documents.Transcriber = connect(
			"--transcription-url",
			model.Config{Provider: model.OpenAI, URL: f.TranscriptionURL, Key: f.TranscriptionKey, Model: f.TranscriptionModel},
		)
	} else if f.TranscriptionKey != "" {
		problems = append(
			problems, errors.New("a transcription key is set, but no server; name one with --transcription-url"),
		)
	}
	if len(problems) > 0 {
		return nil, files.Reader{}, problems[0]
	}
	return text, documents, nil
}
