#pragma once

// The end of sheaf/encoding.hpp: how the standard types are encoded.

#include <bit>
#include <cmath>
#include <limits>
#include <optional>

namespace sheaf {

template <>
struct Encoding<Null> {
  using Argument = Null;
  static Type type() { return {Kind::null}; }
  static void put(Buffer& /*out*/, Null /*value*/) {}
  static Null take(Decoder& /*in*/) { return {}; }
};

template <>
struct Encoding<bool> {
  using Argument = bool;
  static Type type() { return {Kind::boolean}; }
  static void put(Buffer& out, bool value) { out.push_back(value ? 1 : 0); }
  static bool take(Decoder& in) { return in.take<std::uint8_t>() != 0; }
};

template <std::signed_integral T>
struct Encoding<T> {
  using Argument = T;
  using Bits = std::make_unsigned_t<T>;
  static constexpr Bits sign = static_cast<Bits>(std::numeric_limits<T>::min());

  static Type type() {
    if constexpr (sizeof(T) == 1) return {Kind::int8};
    if constexpr (sizeof(T) == 2) return {Kind::int16};
    return {sizeof(T) == 4 ? Kind::int32 : Kind::int64};
  }
  static void put(Buffer& out, T value) {
    out.append_big_endian(static_cast<Bits>(static_cast<Bits>(value) ^ sign));
  }
  static T take(Decoder& in) { return static_cast<T>(in.take<Bits>() ^ sign); }
};

/// Java has no unsigned numbers, so each travels as a signed one that can hold it.
template <std::unsigned_integral T>
  requires(sizeof(T) < 8)
struct Encoding<T> : Encoding<std::conditional_t<(sizeof(T) < 4), std::int32_t, std::int64_t>> {
  using Argument = T;
  using Wider = Encoding<std::conditional_t<(sizeof(T) < 4), std::int32_t, std::int64_t>>;
  static T take(Decoder& in) { return static_cast<T>(Wider::take(in)); }
};

template <std::unsigned_integral T>
  requires(sizeof(T) == 8)
struct Encoding<T> {
  using Argument = T;
  static Type type() { return {Kind::uint64}; }
  static void put(Buffer& out, T value) { out.append_big_endian(value); }
  static T take(Decoder& in) { return in.take<T>(); }
};

template <class T>
  requires std::is_enum_v<T>
struct Encoding<T> {
  using Argument = T;
  using Number = std::underlying_type_t<T>;
  static Type type() { return Encoding<Number>::type(); }
  static void put(Buffer& out, T value) { Encoding<Number>::put(out, static_cast<Number>(value)); }
  static T take(Decoder& in) { return static_cast<T>(Encoding<Number>::take(in)); }
};

/// Java's order: -0.0 comes before 0.0, and all NaNs are one value that comes last.
template <std::floating_point T>
struct Encoding<T> {
  using Argument = T;
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  static constexpr Bits sign = Bits{1} << (8 * sizeof(T) - 1);

  static Type type() { return {sizeof(T) == 4 ? Kind::float32 : Kind::float64}; }
  static Bits ordered(T value) {
    const auto bits =
        std::bit_cast<Bits>(std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value);
    return (bits & sign) != 0 ? ~bits : bits | sign;
  }
  static void put(Buffer& out, T value) { out.append_big_endian(ordered(value)); }
  static T take(Decoder& in) {
    const auto bits = in.take<Bits>();
    return std::bit_cast<T>((bits & sign) != 0 ? bits ^ sign : ~bits);
  }
};

template <std::derived_from<std::string> T>
struct Encoding<T> {
  using Argument = std::string_view;
  static Type type() { return {std::same_as<T, Bytes> ? Kind::bytes : Kind::text}; }
  static void put(Buffer& out, std::string_view value) { put_string(out, value); }
  static T take(Decoder& in) { return T(in.take_string()); }
};

template <>
struct Encoding<Encoded> {
  using Argument = std::string_view;
  static Type type() { return {Kind::bytes}; }
};

template <class T>
struct Encoding<Descending<T>> {
  using Argument = Descending<T>;
  static Type type() { return {Kind::descending, {Encoding<T>::type()}}; }
  static void put(Buffer& out, const Descending<T>& wrapped) {
    const std::size_t start = out.size();
    Encoding<T>::put(out, wrapped.value);
    invert_from(out, start);
  }
  static Descending<T> take(Decoder& in) {
    in.invert();
    T value = Encoding<T>::take(in);
    in.invert();
    return value;
  }
};

template <class T>
struct Encoding<std::optional<T>> {
  using Argument = std::optional<T>;
  static Type type() { return {Kind::optional, {Encoding<T>::type()}}; }
  static void put(Buffer& out, const std::optional<T>& value) {
    Encoding<bool>::put(out, value.has_value());
    if (value) Encoding<T>::put(out, *value);
  }
  static std::optional<T> take(Decoder& in) {
    if (!Encoding<bool>::take(in)) return std::nullopt;
    return Encoding<T>::take(in);
  }
};

template <class T>
struct Encoding<std::vector<T>> : ListEncoding<std::vector<T>> {};

template <template <class...> class Tuple, class... Ts>
struct TupleEncoding {
  using Argument = Tuple<sheaf::Argument<Ts>...>;
  static Type type() { return {Kind::tuple, {Encoding<Ts>::type()...}}; }
  static void put(Buffer& out, const Argument& tuple) {
    std::apply([&](const auto&... parts) { (Encoding<Ts>::put(out, parts), ...); }, tuple);
  }
  static Tuple<Ts...> take(Decoder& in) { return Tuple<Ts...>{Encoding<Ts>::take(in)...}; }
};

template <class... Ts>
struct Encoding<std::tuple<Ts...>> : TupleEncoding<std::tuple, Ts...> {};

template <class First, class Second>
struct Encoding<std::pair<First, Second>> : TupleEncoding<std::pair, First, Second> {};

template <HasFields T>
struct Encoding<T> {
  using Argument = T;
  static Type type() {
    Type tuple{Kind::tuple};
    const T sample{};
    for_each_field(
        sample, [&]<class M>(const M& /*member*/) { tuple.parts.push_back(Encoding<M>::type()); });
    if constexpr (requires { T::names; }) tuple.names.assign(T::names.begin(), T::names.end());
    return tuple;
  }
  static void put(Buffer& out, const T& object) {
    for_each_field(object, [&]<class M>(const M& member) { Encoding<M>::put(out, member); });
  }
  static T take(Decoder& in) {
    T object{};
    for_each_field(object, [&]<class M>(M& member) { member = Encoding<M>::take(in); });
    return object;
  }
};

}  // namespace sheaf
