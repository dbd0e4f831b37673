#include "train/event_log.h"

#include <fcntl.h>

#include <bit>
#include <chrono>

// The file is a run of checksummed records, each a protocol buffer of TensorFlow's type Event. The
// few fields that scalars need are written by hand, which spares a compiler for its schema.
namespace tolk {
namespace {

template <typename Value>
std::string raw_bytes(Value value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

std::string varint(uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

// A field's number, and in the low three bits how its value is written.
std::string field(unsigned number, int value) { return varint(number << 3) + varint(value); }
std::string field(unsigned number, double value) {
  return varint((number << 3) | 1) + raw_bytes(value);
}
std::string field(unsigned number, const std::string& value) {
  return varint((number << 3) | 2) + varint(value.size()) + value;
}
std::string field(unsigned number, float value) {
  return varint((number << 3) | 5) + raw_bytes(value);
}

// With its CRC-32C, masked as TensorFlow does.
std::string with_checksum(const std::string& bytes) {
  uint32_t crc = ~0U;
  for (const unsigned char byte : bytes) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * 0x82F63B78);
  }
  return bytes + raw_bytes(std::rotr(~crc, 15) + 0xA282EAD8);
}

double seconds_since_1970() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

File new_event_file(const RunFiles& run) {
  const fs::path file = run.event_file(seconds_since_1970());
  fs::create_directories(file.parent_path());
  return {file, O_WRONLY | O_CREAT | O_APPEND};
}

}  // namespace

EventLog::EventLog(const RunFiles& run, int first_step) : file_(new_event_file(run)) {
  write_event(0, field(/*file_version*/ 3, std::string("brain.Event:2")));
  write_event(first_step, field(/*session_log*/ 7, field(/*status*/ 1, /*START*/ 1)));
}

void EventLog::add(int step, const std::map<std::string, double>& scalars) {
  std::string values;
  for (const auto& [tag, value] : scalars) {
    values += field(/*value*/ 1,
                    field(/*tag*/ 1, tag) + field(/*simple_value*/ 2, static_cast<float>(value)));
  }
  write_event(step, field(/*summary*/ 5, values));
}

void EventLog::write_event(int step, const std::string& fields) {
  const std::string event =
      field(/*wall_time*/ 1, seconds_since_1970()) + field(/*step*/ 2, step) + fields;
  file_.write(with_checksum(raw_bytes<uint64_t>(event.size())) + with_checksum(event));
}

}  // namespace tolk
