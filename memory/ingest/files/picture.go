package files

import (
	"bytes"
	"cmp"
	"context"
	"image"
	_ "image/gif"  // Registers the format.
	_ "image/jpeg" // Registers the format.
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	_ "golang.org/x/image/bmp"  // Registers the format.
	_ "golang.org/x/image/tiff" // Registers the format.
	_ "golang.org/x/image/webp" // Registers the format.

	"stale/memory/ingest/confine"
)

const (
	maxPixels    = 100_000_000
	maxRecording = 25 << 20
	// minConfidence is the mean, out of 100, under which Tesseract's words are mostly guesses.
	minConfidence = 50
	ocrTime       = 2 * time.Minute
	ocrMemory     = 1 << 30
)

func (r Reader) readRecording(ctx context.Context, extension string, data []byte, out *outline) error {
	switch {
	case len(data) > maxRecording:
		return tooLarge("The recording is larger than 25 MB.")
	case r.Transcriber == nil:
		return &SetupError{"A recording needs a transcription endpoint. Start Stale with --transcription-url, then retry."}
	}
	text, err := r.Transcriber.Transcribe(ctx, extension, data)
	out.paragraph(text)
	return err
}

func (r Reader) readPicture(ctx context.Context, media string, data []byte, out *outline) error {
	// This also keeps from Tesseract any input that it would take for a list of files to open.
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return damaged(kindPicture)
	}
	if size.Width*size.Height > maxPixels {
		return tooLarge("The picture has more than 100 million pixels.")
	}
	return r.recognise(ctx, "A picture", media, data, out)
}

// recognise reads a picture with the vision model if there is one, and otherwise with Tesseract.
func (r Reader) recognise(ctx context.Context, what, media string, data []byte, out *outline) error {
	seeable := media != "image/tiff" && media != "image/bmp"
	if r.Vision != nil && seeable {
		text, err := r.Vision.ReadImage(ctx, media, data)
		if err != nil {
			return err
		}
		return readMarkdown(ctx, text, out)
	}
	program, err := exec.LookPath("tesseract")
	if err != nil {
		other := "start Stale with --vision-model"
		if !seeable {
			other = "save it as a PNG for a vision model"
		}
		return &SetupError{
			what + " needs text recognition. Install Tesseract (the package tesseract-ocr) or " + other + ", then retry.",
		}
	}
	pages, err := r.tesseract(ctx, program, what, data)
	for _, words := range pages {
		layOut(words, out)
	}
	return err
}

// CheckTesseract returns a *SetupError unless Tesseract is installed, with the languages.
func CheckTesseract(ctx context.Context, languages string) error {
	listed, err := exec.CommandContext(ctx, "tesseract", "--list-langs").Output()
	if err != nil {
		return &SetupError{
			"Pictures and scans cannot be read. Install Tesseract (the package tesseract-ocr), or set --vision-model.",
		}
	}
	for language := range strings.SplitSeq(languages, "+") {
		if !strings.Contains(string(listed), "\n"+language+"\n") {
			return &SetupError{
				"Tesseract lacks " + strconv.Quote(
					language,
				) + ". Install its package, such as tesseract-ocr-eng, or change --ocr-languages.",
			}
		}
	}
	return nil
}

func (r Reader) tesseract(ctx context.Context, program, what string, data []byte) ([][]word, error) {
	limited, cancel := context.WithTimeout(ctx, ocrTime)
	defer cancel()
	languages := cmp.Or(r.Languages, "eng")
	//nolint:gosec // The operator chooses the program and the languages.
	command := exec.CommandContext(limited, program, "stdin", "stdout", "-l", languages, "tsv")
	// It parses strangers' files, so it gets no secrets. On few cores its threads only slow it.
	command.Env = []string{"OMP_THREAD_LIMIT=1"}
	if models := os.Getenv("TESSDATA_PREFIX"); models != "" {
		command.Env = append(command.Env, "TESSDATA_PREFIX="+models)
	}
	var report, complaints strings.Builder
	command.Stdin = bytes.NewReader(data)
	command.Stderr = &complaints
	command.Stdout = &report
	err := command.Start()
	if err == nil {
		confine.LimitMemory(command.Process, ocrMemory)
		err = command.Wait()
	}
	switch {
	case strings.Contains(complaints.String(), "Failed loading language"):
		return nil, &SetupError{
			"Tesseract lacks a language of " + strconv.Quote(
				languages,
			) + ". Install its package, such as tesseract-ocr-eng, or change --ocr-languages, then retry.",
		}
	case limited.Err() != nil:
		return nil, errTooSlow
	case err != nil && strings.Contains(complaints.String(), "alloc"):
		return nil, tooLarge("%s needs more memory than Tesseract may use.", what)
	case err != nil:
		return nil, damaged(kindPicture)
	}
	pages, confidence := parseTesseract(report.String())
	if confidence < minConfidence {
		return nil, invalid(
			"%s is too unclear for Tesseract, or is turned, or in another language. Send a sharper, upright copy, or set --ocr-languages or --vision-model.",
			what,
		)
	}
	return pages, nil
}

// parseTesseract reads rows of level, page, block, paragraph, line, word, left, top, width, height, confidence and text.
func parseTesseract(report string) (pages [][]word, confidence float64) {
	var line word
	count := 0.0
	for row := range strings.Lines(report) {
		fields := strings.Split(row, "\t")
		if len(fields) != 12 {
			continue
		}
		number := func(i int) float64 {
			value, _ := strconv.ParseFloat(fields[i], 64)
			return value
		}
		switch text := strings.TrimSpace(fields[11]); {
		case fields[0] == "1":
			pages = append(pages, nil)
		case fields[0] == "4":
			line = word{top: number(7), bottom: number(7) + number(9)}
		case fields[0] == "5" && text != "" && text != "|" && len(pages) > 0: // A table's rule is read as "|".
			pages[len(pages)-1] = append(
				pages[len(pages)-1], word{text, number(6), number(6) + number(8), line.top, line.bottom},
			)
			confidence += number(10)
			count++
		}
	}
	if count == 0 {
		return nil, 100
	}
	return pages, confidence / count
}
