package meaning

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// published is a model at one revision, with the SHA-256 of each file that Stale needs.
type published struct {
	repository, revision string
	files                map[string]string
}

var publishedModels = []published{{
	repository: "sentence-transformers/" + EmbeddingModel,
	revision:   "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
	files: map[string]string{
		"config.json":       "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
		"vocab.txt":         "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
		"model.safetensors": "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
	},
}, {
	repository: "cross-encoder/" + EntailmentModel,
	revision:   "a150876415327c80daeff35ca6f68f5ed8cf5c24",
	files: map[string]string{
		"config.json":       "8d9f07bf7ba54a6fc3b1962483056f94c39dcf188db4cf61843e1c88f94b2342",
		"tokenizer.json":    "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
		"model.safetensors": "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
	},
}}

// downloadTimeout bounds the download of one file.
const downloadTimeout = 15 * time.Minute

// CacheFolder is where Download puts the models.
func CacheFolder() (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "stale", "models"), err
}

// Download fetches whatever the user's cache lacks, and opens the models there. HF_ENDPOINT names a mirror of the hub.
func Download(ctx context.Context, progress io.Writer) (*Models, error) {
	folder, err := CacheFolder()
	if err != nil {
		return nil, err
	}
	hub := cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co")
	for _, model := range publishedModels {
		if err := model.download(ctx, hub, filepath.Join(folder, path.Base(model.repository)), progress); err != nil {
			return nil, fmt.Errorf("download %s: %w", model.repository, err)
		}
	}
	return Open(folder)
}

// download fills a folder beside the model's own and renames it, so a model's folder is whole if it exists.
func (p published) download(ctx context.Context, hub, folder string, progress io.Writer) error {
	if _, err := os.Stat(folder); err == nil {
		return nil
	}
	partial := folder + ".partial"
	if err := os.MkdirAll(filepath.Dir(folder), 0o700); err != nil {
		return err
	}
	lock := flock.New(folder + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	if _, err := os.Stat(folder); err == nil {
		return nil
	}
	fmt.Fprintf(progress, "Downloading %s into %s (first start only)\n", p.repository, folder)
	if err := os.MkdirAll(partial, 0o700); err != nil {
		return err
	}
	for name, digest := range p.files {
		address := fmt.Sprintf("%s/%s/resolve/%s/%s", hub, p.repository, p.revision, name)
		if err := downloadFile(ctx, address, filepath.Join(partial, name), digest); err != nil {
			return errors.Join(fmt.Errorf("%s: %w", name, err), os.RemoveAll(partial))
		}
	}
	return os.Rename(partial, folder)
}

func downloadFile(ctx context.Context, address, target, digest string) error {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil) //nolint:gosec // The operator's hub.
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request) //nolint:gosec // The operator's hub.
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New("the hub answered " + response.Status)
	}
	file, err := os.Create(target) //nolint:gosec // It is in the user's cache.
	if err != nil {
		return err
	}
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(file, hash), response.Body)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if got := hex.EncodeToString(hash.Sum(nil)); got != digest {
		return fmt.Errorf("its SHA-256 is %s, not the pinned %s", got, digest)
	}
	return nil
}
