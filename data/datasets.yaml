# What `tolk data fetch` knows. This file is compiled into the program.
#   folder     where the files go, and where a mirror has them; by default the set's name
#   train      each training corpus's file for a language; valid likewise
#   tests      for `tolk score -t`: by name and language pairs, the file for a language
#   files      loose files under `home`, with their SHA-256
#   archives   for each address, the files that come out of it, and their names inside.
checksums:
  # Of archives. SHA-256, from TensorFlow Datasets' url_checksums for WMT.
  https://www.statmt.org/wmt10/training-giga-fren.tar: 3ff8319f6919393520559bfbc7ad6a747ec81b3abc7be9993b338d4b017b4d9a
  https://www.statmt.org/wmt13/training-parallel-commoncrawl.tgz: c7a74e2ea01ac6c920123108627e35278d4ccb5701e15428ffa34de86fa3a9e5
  https://www.statmt.org/wmt13/training-parallel-europarl-v7.tgz: 0224c7c710c8a063dfd893b0cc0830202d61f4c75c17eb8e31836103d27d96e7
  https://www.statmt.org/wmt13/training-parallel-un.tgz: 29141b5c1eba149a94f7a59d3b1a834b2e47fe0f8758d68dcd77a3d3f497ee47
  https://www.statmt.org/wmt14/training-parallel-nc-v9.tgz: cb8953f292298e6877ae433c98912b927cb0766b303f4540512ddd286c748485
  # MD5, from sacreBLEU's table of test sets. Neither source has WMT14's dev.tgz.
  https://www.statmt.org/wmt14/test-full.tgz: a8cd784e006feb32ac6f3d9ec7eb389a
  https://data.statmt.org/wmt17/translation-task/test.tgz: 86a1724c276004aa25455ae2a04cef26

multi30k:
  credit: Multi30k, by Elliott, Frank, Sima'an and Specia (2016) and Elliott et al. (2017), for research use
  home: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw
  train: ["train.{lang}.gz"]
  valid: val.{lang}.gz
  tests:
    multi30k/2016 en-de en-fr: test_2016_flickr.{lang}.gz
  files:
    test_2016_flickr.de.gz: 9204244e408ccb38d2a55cfcd344df15005fc42a07a6e55ca6c52b6ababb8cc8
    test_2016_flickr.en.gz: 611d361c6334bc7246101d48097c13cf5c4413c5befc793cc629934359d532d9
    test_2016_flickr.fr.gz: 6d326e188d259fb1d04ac19eae3af956559b3a0b93d7635e56c90987c40c8b90
    train.de.gz: 726e39b2fa9eb9ffb6dc763fb35a179f80fae06ffc5d28b6ace5faa883de28a6
    train.en.gz: d79cfa999dd4c51d2cb42499b6796d5a882c3a8a961923c25a898c90f8bbd56f
    train.fr.gz: 622e75069e9f4c577425c4f277116ce66e63a2401c0a2312d90073cb12379a3c
    val.de.gz: f0cba2f995189cf5770f29a8a9a537a3ad3f51657ad873405082ff6863a5e75a
    val.en.gz: 14f7d25ddd868909a9213e361768460edcacdd6ab9d1e77b92560dc10c10dc28
    val.fr.gz: ca3106f1a72390591d25f6c45cb4cd39dec4cd3f123e099748a3ce5256c160e9

wmt14-en-de:
  folder: wmt14
  credit: the corpora of the WMT14 translation task (Bojar et al. 2014), for research use
  train:
    - europarl-v7.de-en.{lang}
    - commoncrawl.de-en.{lang}
    - news-commentary-v9.de-en.{lang}
  valid: newstest2013.{lang}
  tests:
    wmt13 en-de de-en: newstest2013.{lang}
  archives:
    https://www.statmt.org/wmt13/training-parallel-europarl-v7.tgz:
      europarl-v7.de-en.en: training/europarl-v7.de-en.en
      europarl-v7.de-en.de: training/europarl-v7.de-en.de
    https://www.statmt.org/wmt13/training-parallel-commoncrawl.tgz:
      commoncrawl.de-en.en: commoncrawl.de-en.en
      commoncrawl.de-en.de: commoncrawl.de-en.de
    https://www.statmt.org/wmt14/training-parallel-nc-v9.tgz:
      news-commentary-v9.de-en.en: training/news-commentary-v9.de-en.en
      news-commentary-v9.de-en.de: training/news-commentary-v9.de-en.de
    https://www.statmt.org/wmt14/dev.tgz:
      newstest2013.en: dev/newstest2013.en
      newstest2013.de: dev/newstest2013.de

wmt14-en-fr:
  folder: wmt14
  credit: the corpora of the WMT14 translation task (Bojar et al. 2014), for research use
  train:
    - europarl-v7.fr-en.{lang}
    - commoncrawl.fr-en.{lang}
    - news-commentary-v9.fr-en.{lang}
    - undoc.2000.fr-en.{lang}
    - giga-fren.release2.fixed.{lang}.gz
  valid: newstest2013.{lang}
  tests:
    wmt13 en-fr fr-en: newstest2013.{lang}
  archives:
    https://www.statmt.org/wmt13/training-parallel-europarl-v7.tgz:
      europarl-v7.fr-en.en: training/europarl-v7.fr-en.en
      europarl-v7.fr-en.fr: training/europarl-v7.fr-en.fr
    https://www.statmt.org/wmt13/training-parallel-commoncrawl.tgz:
      commoncrawl.fr-en.en: commoncrawl.fr-en.en
      commoncrawl.fr-en.fr: commoncrawl.fr-en.fr
    https://www.statmt.org/wmt14/training-parallel-nc-v9.tgz:
      news-commentary-v9.fr-en.en: training/news-commentary-v9.fr-en.en
      news-commentary-v9.fr-en.fr: training/news-commentary-v9.fr-en.fr
    https://www.statmt.org/wmt13/training-parallel-un.tgz:
      undoc.2000.fr-en.en: un/undoc.2000.fr-en.en
      undoc.2000.fr-en.fr: un/undoc.2000.fr-en.fr
    https://www.statmt.org/wmt10/training-giga-fren.tar:
      giga-fren.release2.fixed.en.gz: giga-fren.release2.fixed.en.gz
      giga-fren.release2.fixed.fr.gz: giga-fren.release2.fixed.fr.gz
    https://www.statmt.org/wmt14/dev.tgz:
      newstest2013.en: dev/newstest2013.en
      newstest2013.fr: dev/newstest2013.fr

newstest2014-en-de:
  folder: newstest
  credit: newstest2014, the full test set of WMT14 (Bojar et al. 2014)
  tests:
    wmt14 en-de de-en: newstest2014.en-de.{lang}.gz
    wmt14/full en-de de-en: newstest2014.en-de.{lang}.gz
  archives:
    https://www.statmt.org/wmt14/test-full.tgz:
      newstest2014.en-de.en.gz: test-full/newstest2014-deen-src.en.sgm
      newstest2014.en-de.de.gz: test-full/newstest2014-deen-ref.de.sgm

newstest2014-en-fr:
  folder: newstest
  credit: newstest2014, the full test set of WMT14 (Bojar et al. 2014)
  tests:
    wmt14 en-fr fr-en: newstest2014.en-fr.{lang}.gz
    wmt14/full en-fr fr-en: newstest2014.en-fr.{lang}.gz
  archives:
    https://www.statmt.org/wmt14/test-full.tgz:
      newstest2014.en-fr.en.gz: test-full/newstest2014-fren-src.en.sgm
      newstest2014.en-fr.fr.gz: test-full/newstest2014-fren-ref.fr.sgm

newstest2017-en-zh:
  folder: newstest
  credit: newstest2017, the test set of WMT17 (Bojar et al. 2017)
  tests:
    wmt17 en-zh: newstest2017.en-zh.{lang}.gz
  archives:
    https://data.statmt.org/wmt17/translation-task/test.tgz:
      newstest2017.en-zh.en.gz: test/newstest2017-enzh-src.en.sgm
      newstest2017.en-zh.zh.gz: test/newstest2017-enzh-ref.zh.sgm
