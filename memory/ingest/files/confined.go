package files

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"stale/memory"
	"stale/memory/ingest/confine"
)

// childLimits leaves time to compile the PDF reader, and to collect garbage, beyond parseTime.
var childLimits = confine.Limits{Memory: 512 << 20, Processor: parseTime + time.Minute}

// smallPage is the size up to which HTML is read in place. Connectors send one for each message, and no such page can
// come to much.
const smallPage = 32 << 10

var confined atomic.Bool

// Confine has this program read files in child processes from now on. Call it first in main. In such a child, it
// reads the file and never returns.
func Confine() {
	if confine.IsChild() {
		confine.Serve(serveOrder)
	}
	confined.Store(true)
}

// order is what a child is asked to do with the file that comes with it.
type order struct {
	Name, Languages           string
	Workbook                  bool
	HasVision, HasTranscriber bool
}

// report is what a child sends. It is a question for a model, with its file, or else the last word.
type report struct {
	// Picture is a media type, and Recording an extension.
	Picture, Recording string

	// Document has its attachments' names, and their data comes with the report.
	Document Document
	Sheets   []Sheet
	// Failure is a refusal if it has a Code, and otherwise says what must be set up, if NeedsSetup.
	Failure    string
	Code       memory.Code
	NeedsSetup bool
}

func needsChild(name string, data []byte) bool {
	if !confined.Load() || len(data) > smallPage {
		return confined.Load()
	}
	kind, _, err := identify(name, data)
	return err != nil || kind != kindHTML
}

// inChild has a child carry out an order. The models are called from here, so their keys never reach it.
func (r Reader) inChild(ctx context.Context, job order, data []byte) (last report, err error) {
	job.Languages = r.Languages
	job.HasVision = r.Vision != nil
	job.HasTranscriber = r.Transcriber != nil
	err = confine.Run(ctx, childLimits, func(pipe *confine.Pipe) (err error) {
		if err := pipe.Send(job, data); err != nil {
			return err
		}
		last, err = r.answerChild(ctx, pipe)
		return err
	})
	switch {
	case errors.Is(err, confine.ErrMemory):
		return report{}, tooLarge("The file is too intricate to read in %d MB of memory.", childLimits.Memory>>20)
	case errors.Is(err, confine.ErrTime):
		return report{}, tooSlow()
	case err != nil:
		return report{}, err
	}
	return last, last.err()
}

func (r Reader) answerChild(ctx context.Context, pipe *confine.Pipe) (report, error) {
	for {
		var got report
		files, err := pipe.Receive(&got)
		var answer string
		switch {
		case err != nil:
		case got.Picture != "":
			answer, err = r.Vision.ReadImage(ctx, got.Picture, files[0])
		case got.Recording != "":
			answer, err = r.Transcriber.Transcribe(ctx, got.Recording, files[0])
		default:
			for i, file := range files {
				got.Document.Attachments[i].Data = file
			}
			return got, nil
		}
		if err == nil {
			err = pipe.Send(answer)
		}
		if err != nil {
			return report{}, err
		}
	}
}

func serveOrder(ctx context.Context, pipe *confine.Pipe) error {
	var job order
	files, err := pipe.Receive(&job)
	if err != nil {
		return err
	}
	r := Reader{Languages: job.Languages}
	if job.HasVision {
		r.Vision = parent{pipe}
	}
	if job.HasTranscriber {
		r.Transcriber = parent{pipe}
	}
	var last report
	if job.Workbook {
		last.Sheets, err = workbookSheets(ctx, files[0])
	} else {
		last.Document, err = r.Read(ctx, job.Name, files[0])
	}
	if err != nil {
		return pipe.Send(failureOf(err))
	}
	var attached [][]byte
	for i, attachment := range last.Document.Attachments {
		attached = append(attached, attachment.Data)
		last.Document.Attachments[i].Data = nil
	}
	return pipe.Send(last, attached...)
}

func failureOf(err error) report {
	if refusal, refused := errors.AsType[*memory.Error](err); refused {
		return report{Failure: refusal.Message, Code: refusal.Code}
	}
	_, needsSetup := errors.AsType[*SetupError](err)
	return report{Failure: err.Error(), NeedsSetup: needsSetup}
}

func (r report) err() error {
	switch {
	case r.Code != 0:
		return memory.Errorf(r.Code, "%s", r.Failure)
	case r.NeedsSetup:
		return &SetupError{r.Failure}
	case r.Failure != "":
		return errors.New(r.Failure)
	default:
		return nil
	}
}

// parent stands for the models in a child. If a model fails, the child is ended and gets no answer.
type parent struct{ pipe *confine.Pipe }

func (p parent) ReadImage(_ context.Context, mediaType string, data []byte) (string, error) {
	return p.ask(report{Picture: mediaType}, data)
}

func (p parent) Transcribe(_ context.Context, extension string, data []byte) (string, error) {
	return p.ask(report{Recording: extension}, data)
}

func (p parent) ask(question report, data []byte) (answer string, err error) {
	if err := p.pipe.Send(question, data); err != nil {
		return "", err
	}
	_, err = p.pipe.Receive(&answer)
	return answer, err
}
