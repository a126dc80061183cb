//go:build !unix

package conan

func mapFile(string) []byte { return nil }
