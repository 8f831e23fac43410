#pragma once

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <google/protobuf/message.h>

#include <filesystem>
#include <mutex>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace ensig {

// The statements of one turn at the database. Values are always bound, and errors are thrown.
class Sql {
 public:
  explicit Sql(SQLite::Database& database) : database_(database) {}

  template <typename... Values>
  SQLite::Statement Query(const char* text, const Values&... values) {
    SQLite::Statement statement(database_, text);
    [[maybe_unused]] int index = 0;
    (Bind(statement, ++index, values), ...);
    return statement;
  }

  template <typename... Values>
  int Run(const char* text, const Values&... values) {
    return Query(text, values...).exec();
  }

  // The first cell, or 0 if there is none.
  template <typename... Values>
  int64_t Number(const char* text, const Values&... values) {
    SQLite::Statement query = Query(text, values...);
    return query.executeStep() ? query.getColumn(0).getInt64() : 0;
  }

  template <typename... Values>
  std::vector<std::string> Texts(const char* text, const Values&... values) {
    std::vector<std::string> texts;
    for (SQLite::Statement query = Query(text, values...); query.executeStep();)
      texts.push_back(query.getColumn(0).getString());
    return texts;
  }

 private:
  static void Bind(SQLite::Statement& statement, int index, int64_t value) {
    statement.bind(index, value);
  }
  static void Bind(SQLite::Statement& statement, int index, const std::string& value) {
    statement.bind(index, value);
  }
  static void Bind(SQLite::Statement& statement, int index,
                   const google::protobuf::Message& value) {
    const std::string bytes = value.SerializeAsString();
    statement.bind(index, bytes.data(), static_cast<int>(bytes.size()));
  }

  SQLite::Database& database_;
};

template <typename Message>
Message Parsed(const std::string& bytes) {
  Message message;
  if (!message.ParseFromString(bytes)) throw SQLite::Exception("a stored record is damaged");
  return message;
}

// A service's SQLite file. A killed process loses no finished transaction. Safe to call from any
// thread; callers take turns.
class Database {
 public:
  using Work = absl::FunctionRef<void(Sql&)>;

  // With an empty path, it stays in memory. A `durable` one also survives a power cut, though
  // perhaps without its last transactions, and keeps some disk space in reserve.
  Database(const std::filesystem::path& path, bool durable);

  absl::Status Read(Work work);
  // One transaction, which is refused a little before the disk is full: SQLite needs room even to
  // delete.
  absl::Status Write(Work work);
  // The same for work that ends or removes something: on a full disk it may use the reserve, and
  // it gives freed space back.
  absl::Status Tidy(Work work);

  bool HasRoom() const;

 private:
  absl::Status Transact(Work work);
  void FillReserve() const;

  std::mutex mutex_;
  SQLite::Database database_;
  std::filesystem::path folder_;
  std::filesystem::path reserve_;
};

}  // namespace ensig
