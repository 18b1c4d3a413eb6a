import java.io.File;
import org.apache.uima.UIMAFramework;
import org.apache.uima.cas.CAS;
import org.apache.uima.json.jsoncas2.JsonCas2Deserializer;
import org.apache.uima.json.jsoncas2.JsonCas2Serializer;
import org.apache.uima.util.CasCreationUtils;
import org.apache.uima.util.XMLInputSource;

/** Loads each JSON CAS in the first folder and writes it to the second, given a type system. */
public class RewriteJson {
  public static void main(String[] arguments) throws Exception {
    var types =
        UIMAFramework.getXMLParser().parseTypeSystemDescription(new XMLInputSource(arguments[2]));
    for (File file : new File(arguments[0]).listFiles()) {
      CAS cas = CasCreationUtils.createCas(types, null, null);
      new JsonCas2Deserializer().deserialize(file, cas);
      new JsonCas2Serializer().serialize(cas, new File(arguments[1], file.getName()));
    }
  }
}
