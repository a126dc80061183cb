// Package snapshot saves files and puts them back in place, on Linux. They keep their inodes, so processes that have
// them open or mapped see the saved bytes again. It imports nothing of Conan's.
package snapshot
