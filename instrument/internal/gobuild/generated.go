package gobuild

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/cache"
	"conan.example/conan/internal/exit"
)

// How the go command and module proxies say that a version does not exist.
var noSuchVersion = regexp.MustCompile(`invalid version|unknown revision|no matching versions|404 Not Found|410 Gone|403 Forbidden`)

// rootOf returns the absolute path of the folder that a recipe is built in.
func rootOf(ctx context.Context, recipe artifact.Recipe) (string, error) {
	switch {
	case recipe.Module != "":
		return copyPublished(ctx, recipe.Module)
	case recipe.Dir == "":
		return generateModule(ctx, recipe)
	}
	return filepath.Abs(recipe.Dir)
}

// copyPublished returns a copy of module@version, which is then built like a checkout, with its own go.mod.
func copyPublished(ctx context.Context, module string) (string, error) {
	return cache.Fill(ctx, "modules", cache.Key(module), nil, func(dir string) error {
		// With -json, the go command prints its error as a field.
		output, err := goCommand(ctx, dir, []string{"GOWORK=off"}, "mod", "download", "-json", module)
		var found struct{ Dir, Error string }
		switch decodeErr := json.Unmarshal(output, &found); {
		case noSuchVersion.MatchString(found.Error):
			return exit.Inputf("%s is not a version that can be downloaded: %s", module, found.Error)
		case found.Error != "":
			return fmt.Errorf("downloading %s: %s", module, found.Error)
		case err != nil || decodeErr != nil:
			return fmt.Errorf("downloading %s: %w", module, cmp.Or(err, decodeErr))
		}
		return os.CopyFS(dir, os.DirFS(found.Dir))
	})
}

// generateModule returns the folder of the main module that a recipe without a checkout describes.
func generateModule(ctx context.Context, recipe artifact.Recipe) (string, error) {
	return cache.Fill(ctx, "modules", cache.Key(recipe.Files, recipe.Require), nil, func(dir string) error {
		err := os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module conan.example/"+recipe.Name+"\n\ngo "+clientGoVersion+"\n"), 0o600)
		for name, text := range recipe.Files {
			err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		}
		if err != nil {
			return err
		}
		env := []string{"GOWORK=off"}
		wanted := strings.Join(recipe.Require, " ")
		for _, module := range recipe.Require {
			if _, err := goCommand(ctx, dir, env, "list", "-m", module); err != nil && noSuchVersion.MatchString(err.Error()) {
				return exit.Inputf("%s is not a version that can be downloaded: %w", module, err)
			}
		}
		if _, err := goCommand(ctx, dir, env, append(append([]string{"get"}, recipe.Require...), ".")...); err != nil {
			return fmt.Errorf("downloading %s: %w", wanted, err)
		}
		return nil
	})
}
