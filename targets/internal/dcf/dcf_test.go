package dcf

import (
	"os"
	"path/filepath"
	"testing"
)

func TestACheckoutGetsTheEmbeddedNodeAndWaitsForItsBuildCommand(t *testing.T) {
	t.Setenv("CONAN_CACHE", t.TempDir())
	dir := t.TempDir()
	if IsCheckout(dir) {
		t.Error("an empty folder was taken for DCF")
	}
	header := filepath.Join(dir, "src", "interface", "dcf_interface.h")
	if os.MkdirAll(filepath.Dir(header), 0o700) != nil || os.WriteFile(header, nil, 0o600) != nil || !IsCheckout(dir) {
		t.Fatal("a folder with DCF's header was not recognised")
	}
	for command, ready := range map[string]bool{"": false, "make": true} {
		t.Setenv("DCF_BUILD", command)
		described, err := Checkout(dir)
		if err != nil {
			t.Fatal(err)
		}
		recipe := described.Recipe
		if recipe.Dir != dir || recipe.Rule == nil || (recipe.Copy.Unready == nil) != ready {
			t.Errorf("with DCF_BUILD=%q, got %+v and %+v", command, recipe, recipe.Copy)
		}
		if len(recipe.Copy.Sources) != 2 {
			t.Fatalf("the sources are %+v", recipe.Copy.Sources)
		}
		for _, source := range recipe.Copy.Sources {
			if files, _ := filepath.Glob(filepath.Join(source.Dir, "*.c")); len(files) == 0 {
				t.Errorf("%s has no C file in %s", source.Name, source.Dir)
			}
		}
	}
}
