#include "ensig/genome/genome.h"
#include "ensig/genome/interval_set.h"
#include "ensig/sequence/bases.h"
#include "ensig/sequence/entries.h"
#include "ensig/text/table_reader.h"
#include "ensig/text/table_writer.h"
#include "tests/support.h"

namespace ensig {
namespace {

std::string Wrapped(const std::string& bases, size_t width, const std::string& line_end) {
  std::string text;
  for (size_t at = 0; at < bases.size(); at += width) text += bases.substr(at, width) + line_end;
  return text;
}

TEST(Fasta, WrappingAndLineEndsDoNotMatter) {
  CheckProperty([] {
    Random random = AnyRandom();
    // Long enough that a line end falls on the border of two reads.
    const std::string bases = RandomDna(random.Below(100'000), random);
    const std::string end = *rc::gen::element<std::string>("\n", "\r\n", "\r", " \n\n");
    const TemporaryFile file(">a text" + end + Wrapped(bases, 1 + random.Below(90), end) + ">b" +
                             end + "acgu");
    const auto reader = EntryReader::Open(file.source()).value();
    RC_ASSERT(reader->Next().value()->record.bases == bases);
    const Entry last = reader->Next().value().value();
    RC_ASSERT(last.record.id == "b" && last.record.bases == "acgt");
    RC_ASSERT(!reader->Next().value());
  });
}

TEST(Bases, OnlyDnaIsAccepted) {
  OnEveryTarget([] {
    for (int byte = 0; byte < 256; ++byte) {
      std::string text(40, 'A');
      text[byte % 40] = static_cast<char>(byte);
      std::string bases;
      const bool accepted = AppendBases(text, bases) == std::string::npos;
      const std::string allowed = "ACGTUNRYSWKMBDHVX-. \t\n\v\f\r";
      EXPECT_EQ(accepted, allowed.find(static_cast<char>(std::toupper(byte))) != std::string::npos)
          << byte;
      EXPECT_EQ(bases.find_first_not_of("ACGTNacgtn"), std::string::npos);
    }
  });
}

TEST(Bases, FingerprintsIgnoreStrandAndCase) {
  CheckProperty([] {
    const std::string bases = AnyText("ACGTNacgt");
    RC_ASSERT(Fingerprint(bases) == Fingerprint(ReverseComplement(bases)));
    RC_ASSERT(Fingerprint(bases + "A") != Fingerprint(bases + "C"));
  });
}

TEST(Genome, ReturnsAndCountsAnyWindow) {
  OnEveryTarget([] {
    CheckProperty([] {
      const std::string bases = AnyText("ACGTNacgt");
      const TemporaryFile file(">1\n" + AnyText("ACGT") + "\n>MT\n" + Wrapped(bases, 17, "\n"));
      const Genome genome = Genome::Read(file.source(), 1 << 20, {}).value();
      const auto start = *rc::gen::inRange<int64_t>(0, bases.size() + 1);
      const auto end = *rc::gen::inRange<int64_t>(start, bases.size() + 1);
      const std::string window = bases.substr(start, end - start);
      const auto count = [&](std::string_view letters) {
        return std::ranges::count_if(
            window, [&](char base) { return letters.find(base) != std::string::npos; });
      };
      RC_ASSERT(genome.Bases(*genome.Find("chrM"), start, end) == window);
      for (const Composition& found :
           {genome.Count(*genome.Find("MT"), start, end), CompositionOf(window)}) {
        RC_ASSERT(found.gc == count("CGcg") && found.masked == count("acgt") &&
                  found.known == end - start - count("N"));
      }
    });
  });
}

TEST(IntervalSet, OverlapsExactlyWhereABaseIsShared) {
  CheckProperty([] {
    Random random = AnyRandom();
    IntervalSet set;
    std::vector<bool> covered(230);
    for (int step = 0; step < 30; ++step) {
      const int64_t start = random.Below(200);
      const int64_t end = start + random.Below(30);
      RC_ASSERT(set.Overlaps({"chr2", start, end}) ==
                (std::count(covered.begin() + start, covered.begin() + end, true) > 0));
      if (step % 3 != 0) continue;
      set.Add({"2", start, end});
      std::fill(covered.begin() + start, covered.begin() + end, true);
    }
  });
}

TEST(Tables, AmbiguousNumbersAreRefused) {
  for (const char* exact : {"100000", "1e+05", "1E+05", "100,000", "100000.0"}) {
    EXPECT_EQ(ParseWholeNumber(exact), 100000) << exact;
  }
  for (const char* unclear : {"100.000", "1.23E+08", "1,5", "2.5", "", "12a"}) {
    EXPECT_FALSE(ParseWholeNumber(unclear)) << unclear;
  }
}

TEST(Tables, TextStaysText) {
  TableWriter table;
  table.Row("=1+1", "a\tb\nc", "\"open", -0.5, std::nan(""), "-");
  EXPECT_EQ(table.Take(), "'=1+1\ta b c\t'\"open\t-0.5\tNA\t-\n");
}

}  // namespace
}  // namespace ensig
