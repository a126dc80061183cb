# With "conan campaign --known", these do not count as new.
version: 1
findings:
  - signature: "inconsistency: different entries committed at one index"
    note: "reported upstream"
