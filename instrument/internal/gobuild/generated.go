package gobuild

import (
	"context"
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
