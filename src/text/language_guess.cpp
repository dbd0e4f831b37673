#include "text/language_guess.h"

#include <fmt/format.h>
#include <unicode/ulocdata.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "text/languages.h"
#include "text/regex.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// For languages that share their script with many others. About a third of a text is these.
std::string_view common_words(const std::string& language) {
  // clang-format off
  static const std::map<std::string, std::string_view> words{
      {"ar", " في من على إلى أن عن مع هذا التي الذي لا ما هذه كان هو "},
      {"bg", " и на в да се не е за от с че са това ще като по си "},
      {"ca", " de la i el a que en les els per un una amb no és del es al més com "},
      {"cs", " a se na v je že to s z do o k pro ale jako jsem by jsou není jak "},
      {"da", " og i at det er en til på af for med den ikke der de som har et jeg "},
      {"de", " der die das und in den von zu mit ist nicht ein eine sich auf für im dem des es ich sie wir auch an einem einer sind wie hat er du was "},
      {"dsb", " a se w na jo z až teke su do wót za njejo how ale to som smy kak co gaž abo pó pśi wó k ze we kenž my ja wón južo ako musy móžo "},
      {"en", " the of and to a in is that it for on with was as you are this be at have i not we an by he she they from what how my his "},
      {"eo", " la kaj de en estas al mi ne ke por kun vi li tio "},
      {"es", " de la que el en y a los las se un una por con no es del para su al lo como más está me qué pero "},
      {"et", " ja on ei et ta see oli ka kui ma mis aga oma siis "},
      {"fa", " و در به از که این را با است برای آن یک من "},
      {"fi", " ja on ei että se hän oli ovat mutta kun myös niin tämä minä ole "},
      {"fr", " de la le et les des en un une du est que pour dans qui pas sur au à il je l d avec ce vous nous ne c sont "},
      {"hi", " के है में की और से का को पर यह हैं नहीं "},
      {"hr", " i je u se na da za su od ne s što to sam kao ali "},
      {"hsb", " a so w na je z zo tež su do wot za njeje tu ale to sym smy bě kak što hdyž abo po při wo k ze we kiž my ja wón hižo jako dyrbi móže "},
      {"hu", " a az és hogy nem is egy van meg ez de volt csak már "},
      {"id", " yang dan di ini itu dengan untuk tidak dari dalam akan saya ada ke "},
      {"it", " di e il la che in a per un è non una del con si le i della sono da l mi "},
      {"lt", " ir kad į yra su tai ne iš o bet buvo aš kaip "},
      {"lv", " un ir ar ka par no uz es tas bet arī nav kas "},
      {"nb", " og i det er en til på av for med som ikke å at har et jeg den de "},
      {"nl", " de het een en van in is dat op te niet met voor zijn ik je er die ook "},
      {"pl", " i w nie na się z do to że jest o jak ale po co od "},
      {"pt", " de a o que e do da em um uma para não com os é no na se por as eu você "},
      {"ro", " de și în a la cu că o un nu pe este din să care pentru mai "},
      {"ru", " и в не на что я с он как это по а к но из у за вы мы "},
      {"sk", " a sa na v je že to s z do o pre ale ako som sú nie "},
      {"sl", " in je v se na da za so z ne pa ki to bi sem "},
      {"sv", " och i att det är en som på för med av inte till den har jag ett "},
      {"sw", " na ya wa kwa ni za katika la kuwa cha hii kama "},
      {"tr", " ve bir bu da de için ile çok ne değil ben var daha gibi "},
      {"uk", " і в не на що я з у це та до як він за ви ми й "},
      {"vi", " và của là có không được trong một cho người tôi này "},
  };
  // clang-format on
  const auto found = words.find(language == "no" ? "nb" : language);
  return found == words.end() ? "" : found->second;
}

// Null if ICU does not know the language.
icu::LocalUSetPointer alphabet_of(const std::string& code) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalULocaleDataPointer data(ulocdata_open(code.c_str(), &status));
  if (status == U_USING_DEFAULT_WARNING || U_FAILURE(status) != 0) return icu::LocalUSetPointer();
  return icu::LocalUSetPointer(
      ulocdata_getExemplarSet(data.getAlias(), nullptr, 0, ULOCDATA_ES_STANDARD, &status));
}

// Against a language of which nothing is known.
double log_odds(std::span<const std::string> words, const std::string& code) {
  constexpr double kCommonWord = 3;
  constexpr double kOtherWord = -0.3;
  constexpr double kOwnLetter = 0.5;
  constexpr double kForeignLetter = -3;
  const std::string_view common = common_words(code.substr(0, code.find_first_of("-_")));
  const icu::LocalUSetPointer alphabet = alphabet_of(code);
  const auto is_own = [&](char32_t letter) {
    return uset_contains(alphabet.getAlias(), static_cast<UChar32>(letter)) != 0;
  };
  double sum = 0;
  for (const std::string& word : words) {
    if (!common.empty())
      sum += common.find(fmt::format(" {} ", word)) == std::string_view::npos ? kOtherWord
                                                                              : kCommonWord;
    if (alphabet.isNull() != 0) continue;
    const std::u32string letters = to_code_points(word);
    // Text in any script has names in Latin letters.
    const bool is_ascii = letters.size() == word.size();
    if (!std::ranges::all_of(letters, is_own)) {
      sum += is_ascii ? kForeignLetter / 3 : kForeignLetter;
    } else if (!is_ascii) {
      sum += kOwnLetter;
    }
  }
  return sum;
}

}  // namespace

std::vector<double> guess_language(std::string_view text, std::span<const std::string> languages) {
  constexpr size_t kMostWords = 300;
  static const Regex word(R"([\p{lb=ID}\p{lb=SA}&&\p{L}]|[\p{L}\p{M}--[\p{lb=ID}\p{lb=SA}]]++)");
  std::vector<std::string> words;
  for (const Regex::Match& match : word.find_all(text, kMostWords))
    words.push_back(fold_case(normalize(match[0].value().of(text))));
  std::vector<double> odds;
  for (const std::string& code : languages) odds.push_back(log_odds(words, code));
  const double best = std::ranges::max(odds);
  for (double& one : odds) one = std::exp(one - best);
  const double total = std::reduce(odds.begin(), odds.end());
  for (double& one : odds) one /= total;
  return odds;
}

}  // namespace tolk
