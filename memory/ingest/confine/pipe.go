package confine

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
)

var errBroken = errors.New("the pipe is broken")

// Pipe carries messages between a parent and its child. A message is a value, and any number of files. Those are
// sent as they are, since encoding one would copy it twice.
type Pipe struct {
	in      *bufio.Reader
	out     io.Writer
	decoder *gob.Decoder
	encoder *gob.Encoder
}

func newPipe(in io.Reader, out io.Writer) *Pipe {
	// Given a buffered reader, gob takes no more from it than its own message.
	buffered := bufio.NewReader(in)
	return &Pipe{in: buffered, out: out, decoder: gob.NewDecoder(buffered), encoder: gob.NewEncoder(out)}
}

func (p *Pipe) Send(value any, files ...[]byte) error {
	sizes := make([]int, len(files))
	for i, file := range files {
		sizes[i] = len(file)
	}
	if err := errors.Join(p.encoder.Encode(value), p.encoder.Encode(sizes)); err != nil {
		return broken(err)
	}
	for _, file := range files {
		if _, err := p.out.Write(file); err != nil {
			return broken(err)
		}
	}
	return nil
}

func (p *Pipe) Receive(into any) ([][]byte, error) {
	var sizes []int
	if err := errors.Join(p.decoder.Decode(into), p.decoder.Decode(&sizes)); err != nil {
		return nil, broken(err)
	}
	files := make([][]byte, len(sizes))
	for i, size := range sizes {
		files[i] = make([]byte, size)
		if _, err := io.ReadFull(p.in, files[i]); err != nil {
			return nil, broken(err)
		}
	}
	return files, nil
}

func broken(cause error) error { return fmt.Errorf("%w: %w", errBroken, cause) }
